// Checks that a call which has no product, by k or by alpha, leaves `beta * c`.
#pragma once

#include <cmath>

#include "harness.hpp"

namespace front_door_test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Some values, in device memory if the test runs there.
template <class T>
class Values {
 public:
  explicit Values(const std::vector<double>& values, bool on_gpu = ON_GPU) {
    for (const double value : values) host_.push_back(rounded<T>(value));
    if (!on_gpu) return;
    void* copy = nullptr;
    EXPECT_EQ(cudaMalloc(&copy, bytes()), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(copy, host_.data(), bytes(), cudaMemcpyHostToDevice), cudaSuccess);
    device_.reset(static_cast<T*>(copy), cudaFree);
  }

  T* data() { return device_ ? device_.get() : host_.data(); }

  const std::vector<T>& read() {
    if (device_) {
      EXPECT_EQ(cudaMemcpy(host_.data(), data(), bytes(), cudaMemcpyDeviceToHost), cudaSuccess);
    }
    return host_;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  std::shared_ptr<T> device_;
};

/// Tries `call(handle, k, alpha, a, b, beta, c)`, whose `c` has 16 elements, and whose factors have
/// at most 128 when k is 8. They are all NaN.
template <class A, class B, class C, class Scalar = C, class Call>
void expect_rules_kept(auto handle, Call call) {
  std::vector<double> old = {2, -3, -0.0, 0, not_a_number, 1, 1, 1, 4, 5, 6, 7, -0.0, 1, 1, 1};
  if (!ComplexElement<C>) old[5] = -infinity;
  Values<A> a(std::vector(128, not_a_number));
  Values<B> b(std::vector(128, not_a_number));
  const std::pair<int, double> no_product[] = {{0, infinity}, {0, not_a_number}, {0, -2}, {0, 0},
                                               {8, 0},        {8, -0.0}};
  for (const auto mode : {heddle::blas::PointerMode::host, heddle::blas::PointerMode::device}) {
    handle.pointer_mode = mode;
    for (const auto& [k, alpha] : no_product) {
      for (const double beta : {1.0, 0.0, -0.5, infinity}) {
        if (ComplexElement<C> && beta == infinity) continue;
        SCOPED_TRACE(testing::Message() << "k " << k << ", alpha " << alpha << ", beta " << beta
                                        << ", pointer mode " << static_cast<int>(mode));
        Values<Scalar> scalars({alpha, beta}, ON_GPU && mode == heddle::blas::PointerMode::device);
        Values<C> c(old);
        const heddle::Status status =
            call(handle, k, scalars.data(), a.data(), b.data(), scalars.data() + 1, c.data());
        ASSERT_TRUE(status.ok()) << status.message();
        const std::vector<C>& results = c.read();
        for (std::size_t i = 0; i < old.size(); ++i) {
          const double wanted = beta == 0 ? 0 : beta * old[i];
          const double got = exact(results[i]).real();
          const bool same_sign = ComplexElement<C> || std::signbit(got) == std::signbit(wanted);
          EXPECT_TRUE(std::isnan(wanted) ? std::isnan(got) : got == wanted && same_sign)
              << got << " for " << wanted << ", at " << i;
        }
      }
    }
  }
}

/// The same for `gemm` and `gemm_strided_batched`.
template <class T, class Scalar = T>
void expect_gemm_keeps_the_rules(auto handle, auto transa, auto transb) {
  expect_rules_kept<T, T, T, Scalar>(
      handle, [&](auto h, int k, Scalar* alpha, T* a, T* b, Scalar* beta, T* c) {
        return heddle::blas::gemm(h, transa, transb, 8, 2, k, alpha, a, 8, b, 8, beta, c, 8);
      });
  expect_rules_kept<T, T, T, Scalar>(
      handle, [&](auto h, int k, Scalar* alpha, T* a, T* b, Scalar* beta, T* c) {
        return heddle::blas::gemm_strided_batched(h, transa, transb, 8, 1, k, alpha, a, 8, 64, b, 8,
                                                  64, beta, c, 8, 8, 2);
      });
}

}  // namespace front_door_test
