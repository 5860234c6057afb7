// The harness on real descriptions, which `host` computes in the fake GPU's memory.
#include <heddle/tune.hpp>

#include <gtest/gtest.h>

#include <cuda/std/complex>

#include "fake_gpu.hpp"

namespace {

namespace hd = heddle;
namespace bench = hd::detail::bench;
using Row = hd::row_major;
using Column = hd::col_major;

constexpr hd::Problem problem{19, 22, 40, 2};

// Why the harness rejects what `computed` writes as the result of `expected`; empty if it does not.
std::string objection(auto expected, auto computed) {
  bench::Contender contender = bench::contender_of<false>(computed | hd::host, problem);
  contender.signature = bench::Subject<decltype(expected)>::signature(expected);
  try {
    bench::Trial(bench::shared_gpu(), "test", contender, problem, {})
        .attempt(contender.variants[0]);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

void expect_tells_apart(auto right, auto wrong) {
  EXPECT_EQ(objection(hd::gemm(right), hd::gemm(right)), "");
  EXPECT_TRUE(objection(hd::gemm(wrong), hd::gemm(right)).starts_with("wrong result at"));
}

struct Causal {
  float fill;
  __host__ __device__ float operator()(float x, std::int64_t row, std::int64_t column) const {
    return column > row ? fill : x;
  }
};

TEST(Check, FollowsEveryFunctionAndKindOfOperand) {
  constexpr auto ab = matmul(hd::matrix<"a", hd::bf16, Row>, hd::matrix<"b", hd::e4m3, Row>);
  constexpr auto d = hd::matrix<"d", hd::f16, Column>;
  constexpr auto curves = gelu(ab) * hd::per_row<"scale", float> + silu(-ab) - sigmoid(ab) / 3 +
                          tanh(ab) * hd::scalar<"alpha", hd::f16> +
                          relu(hd::per_column<"bias", float>) + clamp(ab, -1, 0.5) + d;
  expect_tells_apart(d = hd::map(Causal{-2}, curves, hd::row, hd::column),
                     d = hd::map(Causal{-2}, curves, hd::column, hd::row));
}

TEST(Check, FollowsConjugates) {
  using Complex = cuda::std::complex<float>;
  constexpr auto a = hd::matrix<"a", Complex, Column>;
  constexpr auto b = hd::matrix<"b", Complex, Row>;
  constexpr auto d = hd::matrix<"d", Complex, Row>;
  constexpr auto alpha = hd::scalar<"alpha", Complex>;
  expect_tells_apart(d = conj(alpha) * matmul(conj(a), b), d = conj(alpha) * matmul(a, conj(b)));
}

TEST(Check, FollowsPackedAndInterleavedIntegersThatSaturate) {
  constexpr auto ab = matmul(hd::matrix<"a", hd::s4, hd::col_interleaved<32>>,
                             hd::matrix<"b", hd::u4, hd::row_interleaved<32>>);
  constexpr auto d = hd::matrix<"d", std::int8_t, hd::col_interleaved<16>>;
  expect_tells_apart(d = ab + 100, d = ab - 100);
}

TEST(Check, FollowsBitsAndSumsThatWrap) {
  constexpr auto a = hd::matrix<"a", hd::b1, Row>;
  constexpr auto b = hd::matrix<"b", hd::b1, Column>;
  constexpr auto d = hd::matrix<"d", std::int32_t, Row>;
  expect_tells_apart(d = xor_popcount(a, b) * 1000000007, d = matmul(a, b) * 1000000007);
}

constexpr auto plain = hd::gemm(hd::matrix<"d", float, Row> = matmul(
                                    hd::matrix<"a", float, Row>, hd::matrix<"b", float, Column>));

TEST(Timing, TakesFewerRoundsOfLongLaunches) {
  bench::Gpu& gpu = bench::shared_gpu();
  const bench::Contender contender = bench::contender_of<false>(plain | hd::host, {256, 256, 1});
  const bench::Operands operands(gpu, "test", contender, {256, 256, 1}, hd::Data::uniform);
  const auto milliseconds_to_time = [&](double microseconds) {
    const bench::Variant variant{"", [=](const bench::Call&) { fake_gpu::spend(microseconds); }};
    const bench::Runner runner{&variant, &operands};
    const bench::Stopwatch watch(gpu.stream(), [&] {
      EXPECT_NEAR(bench::gpu_times(gpu, {&runner, 1}, 45, 0.1)[0] * 1e6, microseconds, 0.01);
    });
    return watch.seconds() * 1e3;
  };
  EXPECT_NEAR(milliseconds_to_time(100), 100, 3);
  EXPECT_NEAR(milliseconds_to_time(6000), (1 + 17) * 6, 0.01);  // One launch warms up.
  EXPECT_NEAR(milliseconds_to_time(50000), (1 + 12) * 50, 0.01);
}

// Runs `plain`, with each sum multiplied by `scale`, in this many microseconds.
hd::Candidates::Candidate timed(const char* clauses, double microseconds, float scale = 1) {
  return {clauses, [=](const hd::Problem& size, const hd::BenchmarkOptions&) {
            bench::Contender contender = bench::contender_of<false>(plain | hd::host, size);
            contender.variants[0].launch =
                [=, run = contender.variants[0].launch](const bench::Call& call) {
                  run(call);
                  *static_cast<float*>(call.operands[0].data) *= scale;
                  fake_gpu::spend(microseconds);
                };
            return contender;
          }};
}

TEST(Tune, RanksThoseThatAreRight) {
  const hd::Candidates candidates{
      {timed("slow", 300), timed("wrong", 10, 1.001F), timed("fast", 100), timed("middle", 200)},
      5};
  std::ostringstream out;
  const hd::Tuning tuning = hd::tune(candidates, problem, {.seconds = 1e-3}, out);
  ASSERT_EQ(tuning.ranking.size(), 3);
  EXPECT_EQ(tuning.ranking[0].clauses, "fast");
  EXPECT_EQ(tuning.ranking[2].clauses, "slow");
  EXPECT_NEAR(tuning.ranking[1].seconds, 200e-6, 1e-9);
  EXPECT_NEAR(tuning.ranking[0].tops * 1e12 * 100e-6, 2 * 19 * 22 * 40 * 2, 0.1);
  ASSERT_EQ(tuning.failures.size(), 1);
  EXPECT_NE(out.str().find("[2/4] wrong failed: wrong result at (0, 0)"), std::string::npos);
  EXPECT_TRUE(out.str().ends_with("Fastest: fast\n"));
}

TEST(Tune, NamesWhatStopsIt) {
  const auto failure = [](const hd::Candidates& candidates, hd::Problem size, double seconds) {
    std::ostringstream out;
    const hd::Tuning tuning = hd::tune(candidates, size, {.seconds = seconds}, out);
    return tuning.ok() ? "" : tuning.failures.back();
  };
  EXPECT_EQ(failure({}, problem, 1), "there are no candidates");
  EXPECT_EQ(failure({{timed("", 1, 2)}}, problem, 1), "no candidate ran and was right");
  EXPECT_EQ(failure({{timed("", 1)}}, {0, 2, 3}, 1),
            "a benchmark needs sizes of at least 1, not 0x2x3");
  EXPECT_EQ(failure({{timed("", 1)}}, problem, -1), "`seconds` must be above 0, and at most 86400");
}

#define EXPECT_SPELLED(...) EXPECT_EQ(bench::text_of(__VA_ARGS__), "| " #__VA_ARGS__)

TEST(Tune, SpellsClausesAsTheyAreWritten) {
  EXPECT_SPELLED(hd::sm70 | hd::sm75 | hd::sm80 | hd::sm90);
  EXPECT_SPELLED(hd::simt | hd::wmma | hd::mma | hd::wgmma | hd::wmma_shape<32, 8, 16>);
  EXPECT_SPELLED(hd::tile<64, 128, 32> | hd::warps<2, 4> | hd::warps<1, 2, 4> | hd::stages<3>);
  EXPECT_SPELLED(hd::tf32 | hd::split_f16 | hd::split_tf32);
  EXPECT_SPELLED(hd::accumulate<hd::f16> | hd::accumulate<int32_t> | hd::accumulate<double>);
  EXPECT_SPELLED(hd::split_k<4> | hd::split_k_serial<2>);
  EXPECT_SPELLED(hd::raster<8> | hd::cluster<2, 1> | hd::aligned<16> | hd::invariant);
}

}  // namespace
