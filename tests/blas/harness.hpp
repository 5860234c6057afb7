// Checks a BLAS-style call against a sum in double. ON_GPU says where the matrices live.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include <heddle/blas.hpp>

#ifndef ON_GPU
#define ON_GPU true
#endif

namespace front_door_test {

using Exact = std::complex<double>;
using heddle::blas::Op;

/// Tests of a front door. Those that were built for a GPU are skipped without one.
class FrontDoor : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (ON_GPU && (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)) {
      GTEST_SKIP() << "no GPU";
    }
  }
};

/// `handle`, sent to `host` unless the test was built for a GPU.
inline auto placed(const heddle::blas::Handle& handle = {}) {
#if ON_GPU
  return handle;
#else
  return handle | heddle::host;
#endif
}

template <class T>
concept ComplexElement = requires(T x) { x.imag(); };

template <class T>
Exact exact(T x) {
  if constexpr (ComplexElement<T>) {
    return {x.real(), x.imag()};
  } else {
    return static_cast<double>(x);
  }
}

template <class T>
T rounded(Exact x) {
  if constexpr (ComplexElement<T>) {
    return T(x.real(), x.imag());
  } else {
    return T(x.real());
  }
}

/// A batch of random `rows` x `columns` matrices, stored as `op` says, with NaN in all padding.
template <class T>
class Matrices {
 public:
  Matrices(Op op, int rows, int columns, int padding, int batch, std::mt19937& engine)
      : ld((op == Op::n ? rows : columns) + padding),
        stride(batch == 1 ? 0 : ld * (op == Op::n ? columns : rows) + padding),
        op_(op),
        values_(std::max(stride * batch, ld * (op == Op::n ? columns : rows)) + 1,
                rounded<T>(std::numeric_limits<double>::quiet_NaN())) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (int b = 0; b < batch; ++b) {
      for (int j = 0; j < columns; ++j) {
        for (int i = 0; i < rows; ++i) {
          values_[offset(b, i, j)] = rounded<T>({uniform(engine), uniform(engine)});
        }
      }
    }
    void* copy = nullptr;
    if (ON_GPU) {
      EXPECT_EQ(cudaMalloc(&copy, bytes()), cudaSuccess);
      EXPECT_EQ(cudaMemcpy(copy, values_.data(), bytes(), cudaMemcpyHostToDevice), cudaSuccess);
      EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
      device_.reset(static_cast<T*>(copy), cudaFree);
    }
  }

  const std::int64_t ld;
  const std::int64_t stride;

  T* data() { return ON_GPU ? device_.get() : values_.data(); }

  /// Element (i, j) of `op` of matrix number `b`, as the host last saw it.
  Exact operator()(int b, int i, int j) const {
    const Exact stored = exact(values_[offset(b, i, j)]);
    return op_ == Op::c ? std::conj(stored) : stored;
  }

  void download() {
    if (!ON_GPU) return;
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    ASSERT_EQ(cudaMemcpy(values_.data(), data(), bytes(), cudaMemcpyDeviceToHost), cudaSuccess);
  }

  [[nodiscard]] std::int64_t nans() const {
    return std::ranges::count_if(values_, [](T x) { return std::isnan(exact(x).real()); });
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return values_.size() * sizeof(T); }
  [[nodiscard]] std::int64_t offset(int b, int i, int j) const {
    return b * stride + (op_ == Op::n ? i + j * ld : j + i * ld);
  }

  Op op_;
  std::vector<T> values_;
  std::shared_ptr<T> device_;
};

/// One call's sizes, flags and scalars.
struct Case {
  int m = 33, n = 18, k = 45;
  Op op_a = Op::n, op_b = Op::n, op_c = Op::n;
  int padding = 3;  ///< What each leading dimension has to spare.
  int batch = 1;
  bool shared_a = false;
  Exact alpha = 0.75, beta = -1.5;
};

/// Runs `call(a, b, c)` on three Matrices. Expects each result within `tolerance` of the exact one,
/// relative to the sum of its terms' magnitudes, and the padding to be intact.
template <class A, class B, class C, class Call>
void expect_right(const Case& test, double tolerance, Call call) {
  SCOPED_TRACE(testing::Message() << test.m << " x " << test.n << " x " << test.k << ", flags "
                                  << int(test.op_a) << int(test.op_b) << int(test.op_c));
  std::mt19937 engine(1);
  Matrices<A> a(test.op_a, test.m, test.k, test.padding, test.shared_a ? 1 : test.batch, engine);
  Matrices<B> b(test.op_b, test.k, test.n, test.padding, test.batch, engine);
  Matrices<C> c(test.op_c, test.m, test.n, test.padding, test.batch, engine);
  const Matrices<C> old_c = c;

  const heddle::Status status = call(a, b, c);
  ASSERT_TRUE(status.ok()) << status.message();
  c.download();

  EXPECT_EQ(c.nans(), old_c.nans());
  for (int at = 0; at < test.batch * test.n * test.m; ++at) {
    const int i = at % test.m, j = at / test.m % test.n, batch = at / test.m / test.n;
    Exact sum = test.beta * old_c(batch, i, j);
    double magnitude = std::abs(sum);
    for (int l = 0; l < test.k; ++l) {
      const Exact term = test.alpha * a(batch, i, l) * b(batch, l, j);
      sum += term;
      magnitude += std::abs(term.real()) + std::abs(term.imag());
    }
    ASSERT_LE(std::abs(c(batch, i, j) - sum), tolerance * magnitude)
        << "at (" << i << ", " << j << ") of matrix " << batch;
  }
}

}  // namespace front_door_test
