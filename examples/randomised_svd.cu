// Randomised SVD with a half-precision Gaussian sketch (Ootomo and Yokota, arXiv 2304.04612).
//
// The first step, y = a * omega, only has to find the range of `a`, so the random `omega` can be
// half precision. But `a` must keep its accuracy, and SHGEMM keeps it on tensor cores. The other
// steps are the same in both versions. All matrices are column-major.

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <heddle/shgemm.hpp>

#include "support.hpp"

namespace hd = heddle;

namespace {

using example::Array;
using example::check;

constexpr int n = 8192;            // `a` is n x n
constexpr int rank = 256;          // singular values wanted
constexpr int width = rank + 32;   // columns of the sketch
constexpr float smallest = 1e-4f;  // the last of those singular values; the first is 1
constexpr float one = 1;
constexpr float zero = 0;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) example::fail(cublasGetStatusString(status));
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) example::fail("cuSOLVER failed");
}

template <class T>
Array<T> gaussian(int columns, unsigned seed) {
  return example::random_array<T>(n * columns, seed, std::normal_distribution<float>());
}

/// The steps that cuBLAS and cuSOLVER do.
class Solver {
 public:
  Solver() {
    check(cublasCreate(&blas_));
    check(cusolverDnCreate(&solver_));
    int qr = 0, q = 0, svd = 0;
    check(cusolverDnSgeqrf_bufferSize(solver_, n, width, v_.data(), n, &qr));
    check(cusolverDnSorgqr_bufferSize(solver_, n, width, width, v_.data(), n, tau_.data(), &q));
    check(cusolverDnSgesvd_bufferSize(solver_, n, width, &svd));
    work_size_ = std::max({qr, q, svd});
    work_ = Array<float>(work_size_);
  }
  Solver(const Solver&) = delete;
  ~Solver() {
    cusolverDnDestroy(solver_);
    cublasDestroy(blas_);
  }

  /// y = a * omega by SGEMM.
  void sketch(const float* a, const float* omega, float* y) {
    check(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_N, n, width, n, &one, a, n, omega, n, &zero, y,
                      n));
  }

  /// Replaces the `width` columns of y by an orthonormal basis of them.
  void orthonormalise(float* y) {
    check(cusolverDnSgeqrf(solver_, n, width, y, n, tau_.data(), work_.data(), work_size_,
                           info_.data()));
    check(cusolverDnSorgqr(solver_, n, width, width, y, n, tau_.data(), work_.data(), work_size_,
                           info_.data()));
  }

  /// From the sketch y, finds u, s and v such that a is close to u diag(s) v^T.
  void factorise(const float* a, float* y) {
    orthonormalise(y);
    // a is close to y (a^T y)^T, and a^T y = v diag(s) w^T is a small SVD. So u = y w.
    check(cublasSgemm(blas_, CUBLAS_OP_T, CUBLAS_OP_N, n, width, n, &one, a, n, y, n, &zero,
                      projection_.data(), n));
    check(cusolverDnSgesvd(solver_, 'S', 'S', n, width, projection_.data(), n, s_.data(), v_.data(),
                           n, wt_.data(), width, work_.data(), work_size_, nullptr, info_.data()));
    check(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_T, n, rank, width, &one, y, n, wt_.data(),
                      width, &zero, u_.data(), n));
  }

  /// a = beta * a + u diag(s) v^T, over the first `rank` columns. Scales u.
  void compose(float* u, const float* s, const float* v, float beta, float* a) {
    check(cublasSdgmm(blas_, CUBLAS_SIDE_RIGHT, n, rank, u, n, s, 1, u, n));
    check(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_T, n, n, rank, &one, u, n, v, n, &beta, a, n));
  }

  /// The relative Frobenius distance from a to its last factorisation.
  float error(const float* a) {
    Array<float> residual(n * n);
    check(cublasScopy(blas_, n * n, a, 1, residual.data(), 1));
    compose(u_.data(), s_.data(), v_.data(), -1, residual.data());
    float distance = 0, norm = 0;
    check(cublasSnrm2(blas_, n * n, residual.data(), 1, &distance));
    check(cublasSnrm2(blas_, n * n, a, 1, &norm));
    return distance / norm;
  }

 private:
  cublasHandle_t blas_{};
  cusolverDnHandle_t solver_{};
  int work_size_ = 0;
  Array<float> u_{n * rank}, s_{width}, v_{n * width};
  Array<float> projection_{n * width}, wt_{width * width}, tau_{width}, work_{1};
  Array<int> info_{1};
};

/// A matrix of rank `rank`, whose singular values fall geometrically from 1 to `smallest`.
/// So all of a factorisation's error is rounding.
Array<float> test_matrix(Solver& solver) {
  std::vector<float> spectrum(rank);
  for (int i = 0; i < rank; ++i) spectrum[i] = std::pow(smallest, i / (rank - 1.0f));
  Array<float> s(spectrum), u = gaussian<float>(width, 1), v = gaussian<float>(width, 2), a(n * n);
  solver.orthonormalise(u.data());
  solver.orthonormalise(v.data());
  solver.compose(u.data(), s.data(), v.data(), 0, a.data());
  check(cudaDeviceSynchronize());
  return a;
}

}  // namespace

int main() {
  if (!example::has_gpu()) {
    std::puts("No GPU was found, and this example needs one for cuSOLVER.");
    return example::skipped;
  }
  example::print_device();
  Solver solver;
  Array<float> a = test_matrix(solver), y(n * width);

  std::printf("%d x %d, rank %d\nsketch by   error     sketch ms   total ms\n", n, n, rank);
  const auto measure = [&](const char* name, auto sketch) {
    const auto whole = [&] {
      sketch();
      solver.factorise(a.data(), y.data());
    };
    const double sketch_ms = 1e3 * example::seconds_per_call(sketch);
    const double total_ms = 1e3 * example::seconds_per_call(whole, 3);
    const float error = solver.error(a.data());
    std::printf("%-11s %.2e  %9.3f  %9.2f\n", name, error, sketch_ms, total_ms);
    return error;
  };

  Array<float> float_omega = gaussian<float>(width, 3);
  const float sgemm_error =
      measure("SGEMM", [&] { solver.sketch(a.data(), float_omega.data(), y.data()); });

  Array<hd::f16> omega = gaussian<hd::f16>(width, 3);
  // [shgemm]
  hd::shgemm::shgemmHandle_t handle;
  check(hd::shgemm::create(handle, 2 * a.bytes()));  // the size of the workspace is optional
  const auto sketch = [&] {
    constexpr auto op_n = hd::blas::fixed<hd::shgemm::op_n>;  // plain flags work too
    constexpr auto fp16 = hd::blas::fixed<hd::shgemm::fp16>;
    check(hd::shgemm::shgemm(handle, op_n, op_n, n, width, n, &one, a.data(), n, omega.data(), n,
                             &zero, y.data(), n, fp16));
  };
  // [shgemm]
  const float shgemm_error = measure("SHGEMM", sketch);
  check(hd::shgemm::destroy(handle));

  return shgemm_error <= 2 * sgemm_error ? EXIT_SUCCESS : EXIT_FAILURE;
}
