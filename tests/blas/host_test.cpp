// What netlib's tester does not reach: 16-bit types, batches, special values and refusals.

#include <gmock/gmock.h>

#include <cuda/std/complex>

#include "rules.hpp"

namespace front_door_test {
namespace {

namespace hd = heddle;
using testing::HasSubstr;

template <class T, class Scalar = T>
void expect_batches_right(Case test, double tolerance, auto transa, auto transb) {
  test.op_a = transa;
  test.op_b = transb;
  const auto alpha = rounded<Scalar>(test.alpha), beta = rounded<Scalar>(test.beta);
  expect_right<T, T, T>(test, tolerance, [&](auto& a, auto& b, auto& c) {
    return hd::blas::gemm_strided_batched(placed(), transa, transb, test.m, test.n, test.k, &alpha,
                                          a.data(), a.ld, a.stride, b.data(), b.ld, b.stride, &beta,
                                          c.data(), c.ld, c.stride, test.batch);
  });
}

TEST(Blas, HalfBatchesTakeEveryPairOfFlags) {
  for (const Op transa : {Op::n, Op::t, Op::c}) {
    for (const Op transb : {Op::n, Op::t, Op::c}) {
      expect_batches_right<hd::f16>({.batch = 3}, 0x1p-10, transa, transb);
    }
  }
}

TEST(Blas, AHandleIsListedAndUnpackedAsFourValues) {
  using hd::blas::PointerMode;
  char memory[8];
  hd::blas::Handle handle{cudaStreamPerThread, memory, sizeof memory, PointerMode::device};
  const auto [stream, workspace, bytes, mode] = handle | hd::host;
  static_assert(std::is_same_v<decltype(bytes), const std::size_t>);
  EXPECT_EQ(stream, cudaStreamPerThread);
  EXPECT_EQ(workspace, memory);
  EXPECT_EQ(bytes, sizeof memory);
  EXPECT_EQ(mode, PointerMode::device);

  auto& [own_stream, own_workspace, own_bytes, own_mode] = handle;
  own_stream = cudaStreamLegacy;
  EXPECT_EQ(hd::detail::stream_of(handle), cudaStreamLegacy);
}

TEST(Blas, SixteenBitTypesTakeFloatScalars) {
  expect_batches_right<hd::bf16, float>({}, 0x1p-7, hd::blas::fixed<Op::t>, hd::blas::fixed<Op::n>);
}

TEST(Blas, AStrideOfZeroSharesAFactor) {
  expect_batches_right<cuda::std::complex<double>>(
      {.batch = 4, .shared_a = true, .alpha = {0.5, -2}, .beta = {1, 0.25}}, 0x1p-49,
      hd::blas::fixed<Op::c>, hd::blas::fixed<Op::t>);
}

constexpr auto as_c = hd::blas::fixed<Op::c>;
constexpr auto as_t = hd::blas::fixed<Op::t>;

TEST(BlasRules, HoldForHalves) { expect_gemm_keeps_the_rules<hd::f16>(placed(), Op::t, Op::n); }

TEST(BlasRules, HoldForComplexNumbers) {
  expect_gemm_keeps_the_rules<cuda::std::complex<double>>(placed(), as_c, as_t);
}

TEST(BlasRules, AQuickReturnTouchesNothingButChecksTheStrides) {
  using T = cuda::std::complex<double>;
  const T one = 1, zero = 0;
  const T* const none = nullptr;
  const auto call = [&](int m, int k, const T* alpha, const T* beta, T* c, int ldc, int batch = 1) {
    return hd::blas::gemm_strided_batched(placed(), as_c, as_t, m, 1, k, alpha, none, 2, 0, none, 2,
                                          0, beta, c, ldc, 2, batch)
        .code();
  };
  EXPECT_EQ(call(2, 0, none, &one, nullptr, 2), hd::StatusCode::ok);
  EXPECT_EQ(call(2, 2, &zero, &one, nullptr, 2), hd::StatusCode::ok);
  EXPECT_EQ(call(0, 2, none, none, nullptr, 2), hd::StatusCode::ok);
  EXPECT_EQ(call(2, 2, none, none, nullptr, 2, 0), hd::StatusCode::ok);
  EXPECT_EQ(call(2, 0, &one, &one, nullptr, 1), hd::StatusCode::invalid_stride);
  EXPECT_EQ(call(2, -1, &zero, &one, nullptr, 2), hd::StatusCode::invalid_problem);
  EXPECT_EQ(call(2, 0, &one, &one, nullptr, 2, -1), hd::StatusCode::invalid_problem);

  // Multiplying by 1 + 0i would make its imaginary part NaN.
  T c(infinity, 2);
  EXPECT_EQ(call(1, 0, &one, &one, &c, 1), hd::StatusCode::ok);
  EXPECT_EQ(c, T(infinity, 2));
}

class BlasRefusal : public testing::Test {
 protected:
  void expect_refused(hd::StatusCode code, const char* cause) {
    const hd::Status status =
        hd::blas::gemm(placed(), transa, Op::n, 2, 1, 1, alpha, a, lda, a, 1, beta, c, 2);
    EXPECT_EQ(status.code(), code);
    EXPECT_THAT(status.message(), HasSubstr(cause));
    EXPECT_EQ(exact(c[0]), 7.0);
  }

  const hd::f16 a[2] = {1.0f, 2.0f};
  hd::f16 c[2] = {7.0f, 7.0f};
  const hd::f16* alpha = a;
  const hd::f16* beta = a;
  Op transa = Op::n;
  int lda = 2;
};

TEST_F(BlasRefusal, NamesAnUnknownFlag) {
  transa = static_cast<Op>('N');
  expect_refused(hd::StatusCode::invalid_problem, "`transa` is 78");
}

TEST_F(BlasRefusal, NamesAShortLeadingDimension) {
  lda = 1;
  expect_refused(hd::StatusCode::invalid_stride, "`a`");
}

TEST_F(BlasRefusal, NamesANullAlpha) {
  alpha = nullptr;
  expect_refused(hd::StatusCode::null_pointer, "`alpha`");
}

TEST_F(BlasRefusal, NamesANullBeta) {
  beta = nullptr;
  expect_refused(hd::StatusCode::null_pointer, "`beta`");
}

}  // namespace
}  // namespace front_door_test
