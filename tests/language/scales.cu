// How scaled factors are spelled and bound, in examples that are small enough to work out by hand.
#include <heddle/heddle.hpp>

#include <gmock/gmock.h>
#include <cuda/std/mdspan>

#include <array>

namespace {

using namespace heddle;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto x = matrix<"x", float, row_major>;
constexpr auto q = matrix<"q", u4, col_major>;
constexpr auto s = per_block<"s", float, 32, 1, col_major>;
constexpr auto z = per_block<"z", u4, 32, 1, col_major>;
constexpr auto y = matrix<"y", float, row_major>;

/// A row of ones times two columns of 34, which each have a block of 32 and a block of 2.
class ScaleBinding : public testing::Test {
 protected:
  static constexpr Problem size{1, 2, 34};
  static constexpr float scales[] = {1, 100, 2, 1000};
  static constexpr std::uint8_t zeros[] = {0x21, 0x43};

  ScaleBinding() {
    ones_.fill(1);
    codes_.fill(0x53);
  }

  /// Multiplies the ones by @p factor, which the @p bound operands make up.
  Status multiply(auto factor, const auto&... bound) {
    return run(gemm(y = matmul(x, factor)) | host, size, x(ones_.data()), y(y_.data()), bound...);
  }

  /// The output of a call that must have succeeded, which is then cleared.
  std::array<float, 2> after(const Status& status) {
    EXPECT_EQ(status.message(), "ok");
    return std::exchange(y_, {});
  }

  std::array<float, 34> ones_{};
  std::array<std::uint8_t, 34> codes_{};  ///< 3 and 5 in turn: the blocks add up to 128 and 8.
  std::array<float, 2> y_{};
};

TEST_F(ScaleBinding, AFactorHasThreeForms) {
  const auto codes = q(codes_.data());
  EXPECT_THAT(after(multiply(q * s, codes, s(scales))), ElementsAre(928, 8256));
  EXPECT_THAT(after(multiply(s * (q - 3), codes, s(scales))), ElementsAre(232, 2064));
  EXPECT_THAT(after(multiply((q - 4.5) * s, codes, s(scales))), ElementsAre(-116, -1032));
  EXPECT_THAT(after(multiply((q - z) * s, codes, s(scales), z(zeros))), ElementsAre(496, 64));
}

TEST_F(ScaleBinding, TransposeMayStandAnywhere) {
  constexpr auto qt = matrix<"qt", u4, row_major>;
  constexpr auto st = per_block<"st", float, 1, 32, row_major>;
  constexpr auto zt = per_block<"zt", u4, 1, 32, row_major>;
  const auto codes = qt(codes_.data());
  EXPECT_THAT(after(multiply(transpose((qt - zt) * st), codes, st(scales), zt(zeros))),
              ElementsAre(496, 64));
  EXPECT_THAT(after(multiply(transpose(qt - zt) * s, codes, s(scales), zt(zeros))),
              ElementsAre(496, 64));
  EXPECT_THAT(after(multiply((transpose(qt) - z) * transpose(st), codes, st(scales), z(zeros))),
              ElementsAre(496, 64));
}

TEST_F(ScaleBinding, ScalesBindAsAMatrixOfBlocks) {
  using Span = cuda::std::mdspan<const float, cuda::std::dextents<int, 2>, cuda::std::layout_left>;
  const auto codes = q(codes_.data());
  EXPECT_THAT(after(multiply(q * s, codes, s(Span(scales, 2, 2)))), ElementsAre(928, 8256));
  EXPECT_THAT(multiply(q * s, codes, s(Span(scales, 1, 2))).message(), HasSubstr("`s`"));
  EXPECT_EQ(multiply(q * s, codes, s(scales, 1)).code(), StatusCode::invalid_stride);
  EXPECT_THAT(y_, ElementsAre(0, 0));
}

TEST_F(ScaleBinding, PowersOfTwoBindAsBytesToo) {
  constexpr auto p = per_block<"p", e8m0, 32, 1, col_major>;
  constexpr auto f = matrix<"f", e2m1, col_major>;  // Codes 3 and 5 are 1.5 and 3.
  const std::uint8_t bytes[] = {127, 137, 126, 127};
  const e8m0 powers[] = {{127}, {137}, {126}, {127}};
  EXPECT_THAT(after(multiply(f * p, f(codes_.data()), p(bytes))), ElementsAre(4680, 40.5));
  EXPECT_THAT(after(multiply(f * p, f(codes_.data()), p(powers))), ElementsAre(4680, 40.5));
}

/// Expects whole numbers from @p low to @p high, and no others, to be zeros of a matrix of @p T.
template <class T>
void expect_zeros_within(int low, int high) {
  constexpr auto w = matrix<"w", T, col_major>;
  const std::conditional_t<std::is_integral_v<T>, T, std::uint8_t> code = 0;
  const float one = 1;
  float result = 0;
  const auto less = [&](int zero) {
    return run(gemm(y = matmul(x, (w - zero) * s)) | host, {1, 1, 1}, x(&one), w(&code, 2), s(&one),
               y(&result));
  };
  for (const int zero : {low, high}) {
    EXPECT_EQ(less(zero).message(), "ok");
    EXPECT_EQ(result, -zero);
  }
  for (const int zero : {low - 1, high + 1}) {
    EXPECT_EQ(less(zero).code(), StatusCode::invalid_problem);
    EXPECT_THAT(less(zero).message(), HasSubstr("`w`"));
    EXPECT_EQ(result, -high);
  }
}

TEST_F(ScaleBinding, AWholeZeroHasARange) {
  expect_zeros_within<u4>(-120, 120);
  expect_zeros_within<std::int8_t>(-128, 128);
  expect_zeros_within<std::uint8_t>(0, 256);
  EXPECT_THAT(after(multiply((q - 1004.0) * s, q(codes_.data()), s(scales))),
              ElementsAre(-232000, -2064000));
}

TEST_F(ScaleBinding, EachFactorHasOneLiteralZero) {
  constexpr auto r = matrix<"r", u4, col_major>;
  const auto difference = [this](auto first, auto second, const auto&... more) {
    return run(gemm(y = matmul(x, first) - matmul(x, second)) | host, size, x(ones_.data()),
               q(codes_.data()), s(scales), y(y_.data()), more...);
  };
  EXPECT_THAT(after(difference((q - 3) * s, (r - 4) * s, r(codes_.data()))),
              ElementsAre(232, 2064));
  EXPECT_THAT(after(difference((q - 3) * s, (q - 3) * s)), ElementsAre(0, 0));
  EXPECT_EQ(difference((q - 3) * s, (q - 4) * s).code(), StatusCode::invalid_problem);
  EXPECT_THAT(after(difference((q - 3) * s, s * (q - 4))), ElementsAre(232, 2064));
}

}  // namespace
