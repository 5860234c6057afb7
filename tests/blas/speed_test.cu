// One GemmEx call site, timed under cuBLAS's name and under Heddle's, with no workspace given.

#include <cublas_v2.h>

#include <chrono>
#include <cstdio>

#include "rules.hpp"

namespace front_door_test {
namespace {

namespace hd = heddle;
using BlasSpeed = FrontDoor;
using hd::bf16;

/// Small integers, whose sums are exact in any order.
Values<bf16> drawn(int rows, int columns, std::mt19937& engine) {
  std::vector<double> values(static_cast<std::size_t>(rows) * columns);
  for (double& value : values) value = static_cast<int>(engine() % 7) - 3;
  return Values<bf16>(values);
}

/// The wall-clock time of one of 50 calls, with a wait after `each` or only after the last.
double microseconds(auto call, bool each) {
  constexpr int calls = 50;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= calls; ++i) {
    EXPECT_EQ(call(), CUBLAS_STATUS_SUCCESS);
    if (each || i == calls) {
      EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    }
  }
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
             .count() /
         calls;
}

void expect_as_fast_as_cublas(int m, int n, int k) {
  std::mt19937 engine(1);
  Values<bf16> a = drawn(m, k, engine), b = drawn(n, k, engine);
  Values<bf16> our_c = drawn(m, n, engine), their_c = drawn(m, n, engine);
  const float alpha = 1, beta = 0;
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  const auto site = [&](auto function, bf16* c) -> cublasStatus_t {
    return function(handle, hd::blas::fixed<CUBLAS_OP_N>, hd::blas::fixed<CUBLAS_OP_T>, m, n, k,
                    &alpha, a.data(), CUDA_R_16BF, m, b.data(), CUDA_R_16BF, n, &beta, c,
                    CUDA_R_16BF, m, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  };
  const auto ours = [&] {
    return site([](auto... all) { return hd::blas::gemm(all...); }, our_c.data());
  };
  const auto theirs = [&] {
    return site([](auto... all) { return cublasGemmEx(all...); }, their_c.data());
  };

  for (const bool each : {false, true}) {
    double our_times[5], their_times[5];
    for (int round = 0; round < 5; ++round) {
      our_times[round] = microseconds(ours, each);
      their_times[round] = microseconds(theirs, each);
    }
    std::ranges::sort(our_times);
    std::ranges::sort(their_times);
    std::printf("bf16 NT %d x %d x %d, %s: Heddle %.1f us, cuBLAS %.1f us\n", m, n, k,
                each ? "waiting for each" : "back to back", our_times[2], their_times[2]);
    EXPECT_LE(our_times[2], 1.25 * their_times[2]);
  }

  // cuBLAS may round its slices' sums to bf16, so the two are compared as a whole.
  double difference = 0, size = 0;
  const std::vector<bf16>&x = our_c.read(), &y = their_c.read();
  for (std::size_t i = 0; i < x.size(); ++i) {
    difference += std::norm(exact(x[i]) - exact(y[i]));
    size += std::norm(exact(y[i]));
  }
  EXPECT_LT(std::sqrt(difference / size), 0.02);
  EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
}

TEST_F(BlasSpeed, ALongK) { expect_as_fast_as_cublas(768, 768, 32768); }
TEST_F(BlasSpeed, AThinOutput) { expect_as_fast_as_cublas(64, 64, 262144); }
TEST_F(BlasSpeed, UnalignedFactors) { expect_as_fast_as_cublas(4095, 4097, 4093); }

}  // namespace
}  // namespace front_door_test
