// What the words of the language mean, on values that can be worked out by hand.
#include <heddle/heddle.hpp>

#include <gmock/gmock.h>
#include <cuda/std/complex>

#include <array>

namespace {

using namespace heddle;
using testing::ElementsAre;

template <class T>
constexpr auto a = matrix<"a", T, row_major>;
template <class T>
constexpr auto b = matrix<"b", T, col_major>;
template <class T>
constexpr auto d = matrix<"d", T, row_major>;
template <class T>
constexpr auto ab = matmul(a<T>, b<T>);

/// The value of @p expression as a @p D, where `ab<T>` is @p x times @p y.
template <class D, class T>
D value_of(auto expression, T x, T y, auto... arguments) {
  D result{};
  const Status status = run(gemm(d<D> = expression) | host, {1, 1, 1}, a<T>(&x), b<T>(&y),
                            d<D>(&result), arguments...);
  EXPECT_TRUE(status.ok()) << status.message();
  return result;
}

TEST(Expressions, ALinearLayer) {
  constexpr auto bias = per_column<"bias", float>;
  const float x[] = {1, 2, 3, -4, -5, -6}, w[] = {1, 0, 1, 0, 1, 0}, shift[] = {0.5F, 6};
  std::array<float, 4> y{};
  ASSERT_TRUE(run(gemm(d<float> = relu(ab<float> + bias)) | host, {.m = 2, .n = 2, .k = 3},
                  a<float>(x), b<float>(w), bias(shift), d<float>(y.data()))
                  .ok());
  EXPECT_THAT(y, ElementsAre(4.5, 8, 0, 1));
}

TEST(Expressions, OperatorsKeepTheirPrecedence) {
  EXPECT_EQ(value_of<float>(-ab<float> + 1 - 12 / ab<float> * 2, 2.0F, 3.0F), -9);
}

TEST(Expressions, PlusEqualsReadsTheOutput) {
  const float x = 2, y = 3;
  float sum = 10;
  ASSERT_TRUE(
      run(gemm(d<float> += ab<float>) | host, {1, 1, 1}, a<float>(&x), b<float>(&y), d<float>(&sum))
          .ok());
  EXPECT_EQ(sum, 16);
}

TEST(Expressions, LiteralsMayBeKnownOnlyAtRunTime) {
  for (const float limit : {4.0F, 9.0F}) {
    EXPECT_EQ(value_of<float>(clamp(ab<float>, -limit, limit), 2.0F, 3.0F), std::min(limit, 6.0F));
  }
}

TEST(Expressions, IntegersStayIntegersUntilSomethingFloats) {
  constexpr int odd = (1 << 24) + 1;  // No float holds it.
  EXPECT_EQ(value_of<int>(relu(ab<int> * 1L + row), odd, 1), odd);
  EXPECT_EQ(value_of<int>(ab<int> * 1.0, odd, 1), odd - 1);
  EXPECT_EQ(value_of<float>(ab<int> / 2, 7, 1), 3.5);
  EXPECT_EQ(value_of<int>(ab<int> / 2, 5, 1), 2);  // A tie goes to the even one.
  EXPECT_EQ(value_of<int>(ab<int> + 1, INT32_MAX, 1), INT32_MIN);
}

TEST(Expressions, OperandsWidenTheTypeAndLiteralsDoNot) {
  constexpr auto tiny = scalar<"tiny", double>;
  EXPECT_EQ(value_of<double>(ab<float> + 0x1p-40, 1.0F, 1.0F), 1);
  EXPECT_EQ(value_of<double>(ab<float> + tiny, 1.0F, 1.0F, tiny(0x1p-40)), 1 + 0x1p-40);
}

TEST(Expressions, OnlyAZeroScalarInTheChainSilencesNan) {
  constexpr auto s = scalar<"s", float>;
  const float nan = NAN;
  EXPECT_EQ(value_of<float>(2 * relu(ab<float>) * (s * 3), nan, 1.0F, s(0)), 0);
  EXPECT_TRUE(std::isnan(value_of<float>(0 * ab<float>, nan, 1.0F)));
  EXPECT_TRUE(std::isnan(value_of<float>((s + s) * ab<float>, nan, 1.0F, s(0))));
  EXPECT_TRUE(std::isnan(value_of<float>(s / ab<float>, nan, 1.0F, s(0))));
}

TEST(Expressions, CurvesAreRightInTheirTails) {
  for (const float x : {-1e30F, -200.0F, 200.0F, 1e30F}) {
    EXPECT_EQ(value_of<float>(sigmoid(ab<float>) + heddle::tanh(ab<float>), x, 1.0F),
              x > 0 ? 2 : -1);
    EXPECT_EQ(value_of<float>(silu(ab<float>) + gelu(ab<float>), x, 1.0F), x > 0 ? 2 * x : 0);
  }
  // The tanh form of gelu gives 0.841192.
  EXPECT_NEAR(value_of<float>(silu(ab<float>) + gelu(ab<float>), 1.0F, 1.0F), 0.731059 + 0.841345,
              1e-5);
}

TEST(Expressions, GeluInFloatIsAsCloseAsErfWouldBe) {
  for (int step = -2000; step <= 2000; ++step) {
    const float x = static_cast<float>(step) / 100;
    const double exact = x * 0.5 * std::erfc(-x / std::sqrt(2.0));
    ASSERT_NEAR(value_of<float>(gelu(ab<float>), x, 1.0F), exact, 2.5e-7 * std::abs(x)) << x;
  }
  EXPECT_TRUE(std::isnan(value_of<float>(gelu(ab<float>), NAN, 1.0F)));
  EXPECT_EQ(value_of<float>(gelu(ab<float>), INFINITY, 1.0F), INFINITY);
}

TEST(Expressions, ConjugatesOfFactorsAndOfValues) {
  using C = cuda::std::complex<float>;
  const C x(1, 2), y(3, 1);
  EXPECT_TRUE(value_of<C>(heddle::conj(ab<C>), x, y) == C(1, -7));
  EXPECT_TRUE(value_of<C>(matmul(heddle::conj(a<C>), heddle::conj(heddle::conj(b<C>))), x, y) ==
              C(5, -5));
}

TEST(Expressions, AFunctorCarriesItsState) {
  const float table[] = {10, 20};
  const auto look_up = [values = &table[0]](float x, std::int64_t i) { return x + values[i + 1]; };
  EXPECT_EQ(value_of<float>(map(look_up, ab<float>, column), 2.0F, 3.0F), 26);
}

TEST(Expressions, OrdinaryNumbersKeepTheirFunctions) {
  using namespace std;  // Both sets of names are now in sight.
  static_assert(is_same_v<decltype(exp(1.0) + log(2.0) + sqrt(2) + tanh(1.0)), double>);
  static_assert(is_same_v<decltype(exp(1.0F) * abs(-1)), float>);
  EXPECT_EQ(max(abs(-1), min(4, 3)) + max({1, 2}) + sqrt(4.0) + rsqrt(4.0) + log(exp(0.0)), 7.5);
  EXPECT_EQ(abs(cuda::std::complex<float>(3, 4)), 5);
}

// A program's own functions, whose arguments need conversions that a template would not.
namespace own {
double matmul(const float* a, const float* b, double scale) { return scale * *a * *b; }
double gemm(const float* a, double scale) { return scale * *a; }
}  // namespace own

TEST(Expressions, AProgramKeepsItsOwnMatmulAndGemm) {
  using heddle::gemm, heddle::matmul, own::gemm, own::matmul;
  float three = 3;
  EXPECT_EQ(matmul(&three, &three, 2), 18);
  EXPECT_EQ(gemm(&three, 2), 6);
}

TEST(Expressions, RemaindersAreCppsAndNeverTrap) {
  constexpr auto p = scalar<"p", int>;
  constexpr auto q = scalar<"q", int>;
  const auto remainder = [&](int x, int y) {
    return value_of<float>(ab<float> + p % q, 0.0F, 0.0F, p(x), q(y));
  };
  EXPECT_EQ(remainder(-7, 4), -3);
  EXPECT_EQ(remainder(7, -4), 3);
  EXPECT_EQ(remainder(INT32_MAX, 10), 7);
  EXPECT_EQ(remainder(7, 0), 0);
  EXPECT_EQ(remainder(INT32_MIN, -1), 0);
}

TEST(Expressions, CastsRoundIntegersToo) {
  EXPECT_EQ(value_of<int>(cast<bf16>(ab<int>) + cast<s4>(ab<int>), 259, 1), 260 + 7);
}

TEST(Outputs, MayBeTheHalvesOfOneArray) {
  constexpr auto twice = matrix<"twice", int, row_major>;
  const int x[] = {1, 2}, w[] = {3, 4};
  std::array<int, 8> both{};
  const auto code = [&](int distance) {
    return run(gemm(d<int> = ab<int>, twice = 2 * ab<int>) | host, {2, 2, 1}, a<int>(x), b<int>(w),
               d<int>(both.data(), 4), twice(both.data() + distance, 4))
        .code();
  };
  EXPECT_EQ(code(1), StatusCode::overlap);
  EXPECT_EQ(code(2), StatusCode::ok);
  EXPECT_THAT(both, ElementsAre(3, 4, 6, 8, 6, 8, 12, 16));
}

TEST(Elements, PackedOnesComeLowBitsFirst) {
  const std::uint8_t x = 0xF2, y = 0x31;
  int sum = 0;
  const auto sum_of = [&](auto left, auto right, auto product, int k) {
    EXPECT_TRUE(
        run(gemm(d<int> = product) | host, {1, 1, k}, left(&x), right(&y), d<int>(&sum)).ok());
    return sum;
  };
  EXPECT_EQ(sum_of(a<s4>, b<u4>, matmul(a<s4>, b<u4>), 1), 2 * 1);
  EXPECT_EQ(sum_of(a<s4>, b<u4>, matmul(a<s4>, b<u4>), 2), 2 * 1 - 1 * 3);
  EXPECT_EQ(sum_of(a<b1>, b<b1>, ab<b1>, 5), 1);
  EXPECT_EQ(sum_of(a<b1>, b<b1>, xor_popcount(a<b1>, b<b1>), 7), 3);
}

TEST(Layouts, InterleavedOnesFollowTheirFormula) {
  const auto stored = [](auto out, int m, int n) {
    const int* none = nullptr;
    std::array<int, 10> memory{};
    EXPECT_TRUE(run(gemm(out = ab<int> + 10 * (row + 1) + column + 1) | host, {m, n, 0},
                    a<int>(none), b<int>(none), out(memory.data(), 5))
                    .ok());
    return memory;
  };
  EXPECT_THAT(stored(matrix<"d", int, col_interleaved<2>>, 2, 3),
              ElementsAre(11, 12, 21, 22, 0, 13, 0, 23, 0, 0));
  EXPECT_THAT(stored(matrix<"d", int, row_interleaved<2>>, 3, 2),
              ElementsAre(11, 21, 12, 22, 0, 31, 0, 32, 0, 0));
}

}  // namespace
