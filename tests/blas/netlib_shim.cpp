// Fortran's xGEMM on heddle::blas::gemm, to be preloaded into netlib's level-3 tester.
// Built with ON_GPU as true or false, and with one or more of SHIM_s, SHIM_d, SHIM_c and SHIM_z.

#include <heddle/blas.hpp>

#include <cuda/std/complex>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace hd = heddle;
using hd::blas::Op;

/// The tester's own error handler, which notes the position of the bad argument.
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name.
extern "C" void xerbla_(const char* routine, const int* position, std::size_t routine_length);

namespace {

[[noreturn]] void stop(const char* message, int exit_code = EXIT_FAILURE) {
  std::fprintf(stderr, "netlib shim: %s\n", message);
  std::exit(exit_code);
}

/// Any other letter becomes a value that Heddle must refuse.
Op op_of(char letter) { return static_cast<Op>(std::string_view("NTC").find(letter)); }

/// Where, in xGEMM's list, the argument stands that a refusal names. The shim checks none itself.
int position_of(const hd::Status& refusal, int m, int n) {
  if (refusal.code() == hd::StatusCode::invalid_problem) {
    if (refusal.message().starts_with("`trans")) return refusal.message()[6] == 'a' ? 1 : 2;
    return m < 0 ? 3 : (n < 0 ? 4 : 5);
  }
  if (refusal.code() == hd::StatusCode::invalid_stride) {
    if (refusal.message().starts_with("`a`")) return 8;
    if (refusal.message().starts_with("`b`")) return 10;
    if (refusal.message().starts_with("`c`")) return 13;
  }
  stop(refusal.message().c_str());
}

#if ON_GPU
void check(cudaError_t error) {
  if (error != cudaSuccess) stop(cudaGetErrorString(error));
}

/// Device copies of the three matrices. A call costs one copy each way and no allocation.
class Staging {
 public:
  Staging() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) stop("no GPU", 77);
    check(cudaMallocHost(&pinned_, capacity));
    check(cudaMalloc(&device_, capacity));
  }

  /// Where `count` elements from `values` will be on the device after `upload`.
  template <class T>
  T* add(const T* values, int count) {
    const std::size_t at = used_;
    const std::size_t bytes = sizeof(T) * std::max(count, 0);
    used_ += (bytes / 256 + 1) * 256;
    if (used_ > capacity) stop("the matrices are too large");
    std::memcpy(pinned_ + at, values, bytes);
    return reinterpret_cast<T*>(device_ + at);
  }

  void upload() {
    check(cudaMemcpyAsync(device_, pinned_, std::exchange(used_, 0), cudaMemcpyHostToDevice));
  }

 private:
  static constexpr std::size_t capacity = 1 << 20;
  char* pinned_ = nullptr;
  char* device_ = nullptr;
  std::size_t used_ = 0;
};
#endif

template <class T>
void gemm(const char* routine, Op transa, Op transb, int m, int n, int k, const void* alpha,
          const T* a, int lda, const T* b, int ldb, const void* beta, T* c, int ldc) {
  [[maybe_unused]] static const int announced =
      std::printf("%s is Heddle's, on %s\n", routine, ON_GPU ? "the GPU" : "host");

  T scalars[2];  // Fortran aligns a complex number less strictly than CUDA does.
  std::memcpy(static_cast<void*>(&scalars[0]), alpha, sizeof(T));
  std::memcpy(static_cast<void*>(&scalars[1]), beta, sizeof(T));
  const auto call = [&](auto handle, const T* as, const T* bs, T* cs) {
    const hd::Status status = hd::blas::gemm(handle, transa, transb, m, n, k, &scalars[0], as, lda,
                                             bs, ldb, &scalars[1], cs, ldc);
    if (status.ok()) return true;
    const int position = position_of(status, m, n);
    xerbla_(routine, &position, std::strlen(routine));
    return false;
  };

#if ON_GPU
  static Staging staging;
  const T* device_a = staging.add(a, lda * (transa == Op::n ? k : m));
  const T* device_b = staging.add(b, ldb * (transb == Op::n ? n : k));
  T* device_c = staging.add(c, ldc * n);
  staging.upload();
  // One tile keeps the compile time of the nine pairs of flags down.
  if (call(hd::blas::Handle{} | hd::tile<64, 64, 16>, device_a, device_b, device_c)) {
    check(cudaMemcpy(c, device_c, sizeof(T) * ldc * n, cudaMemcpyDeviceToHost));
  }
  check(cudaDeviceSynchronize());
#else
  call(hd::blas::Handle{} | hd::host, a, b, c);
#endif
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FORTRAN_GEMM(symbol, routine, T)                                                          \
  extern "C" void symbol(const char* transa, const char* transb, const int* m, const int* n,      \
                         const int* k, const void* alpha, const T* a, const int* lda, const T* b, \
                         const int* ldb, const void* beta, T* c, const int* ldc) {                \
    gemm(routine, op_of(*transa), op_of(*transb), *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c,   \
         *ldc);                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#ifdef SHIM_s
FORTRAN_GEMM(sgemm_, "SGEMM ", float)
#endif
#ifdef SHIM_d
FORTRAN_GEMM(dgemm_, "DGEMM ", double)
#endif
#ifdef SHIM_c
FORTRAN_GEMM(cgemm_, "CGEMM ", cuda::std::complex<float>)
#endif
#ifdef SHIM_z
FORTRAN_GEMM(zgemm_, "ZGEMM ", cuda::std::complex<double>)
#endif
