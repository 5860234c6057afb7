// The drawn workloads keep to their ranges, spread over them, and never change.
#include "drawn.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

namespace {

using heddle::Problem;
using heddle::detail::Index;
using heddle::detail::bench::drawn;
using Sizes = std::array<Index, 3>;

Sizes sizes_of(const Problem& p) { return {p.m, p.n, p.k}; }
Index elements(const Problem& p) { return (p.m * p.n + p.m * p.k + p.k * p.n) * p.batch; }
bool within(Index size, Index first, Index last) { return first <= size && size <= last; }

bool is_layer(Index tokens, Index fewest_tokens, Index in, Index out) {
  return within(tokens, fewest_tokens, 8192) && in % 128 == 0 && out % 128 == 0 &&
         within(std::min(in, out), 512, 8192) && std::max(in, out) <= 32768;
}

// The fraction of a workload's shapes that pass `test`.
double share(const char* name, auto test, std::size_t count = 1000) {
  const std::vector<Problem> problems = drawn(name, 7, count);
  return static_cast<double>(std::ranges::count_if(problems, test)) / static_cast<double>(count);
}

TEST(Drawn, IsTheSameOnEveryPlatform) {
  const std::vector<Problem> problems = drawn("forward", 1, 100);
  EXPECT_EQ(sizes_of(problems.front()), (Sizes{45, 6784, 7552}));
  EXPECT_EQ(sizes_of(problems.back()), (Sizes{1410, 3584, 2560}));
}

TEST(Drawn, RepeatsNoShape) {
  std::set<Sizes> seen;
  for (const Problem& p : drawn("forward", 3, 5000)) seen.insert(sizes_of(p));
  EXPECT_EQ(seen.size(), 5000);
}

TEST(Drawn, LayersAreLogUniform) {
  for (const char* name : {"forward", "dx"}) {
    EXPECT_EQ(share(name, [](Problem p) { return is_layer(p.m, 32, p.n, p.k); }), 1);
    EXPECT_NEAR(share(name, [](Problem p) { return p.m < 512; }), 0.5, 0.05);
    EXPECT_NEAR(share(name, [](Problem p) { return p.m % 2 == 1; }), 0.5, 0.05);
    // Two octaves of six, less the ninth of all pairs in which both widths are large.
    EXPECT_NEAR(share(name, [](Problem p) { return p.n > 8192; }), 0.25, 0.05);
    EXPECT_NEAR(share(name, [](Problem p) { return p.k > 8192; }), 0.25, 0.05);
  }
  EXPECT_EQ(share("dw", [](Problem p) { return is_layer(p.k, 256, p.m, p.n); }), 1);
  EXPECT_NEAR(share("dw", [](Problem p) { return p.k < 1024; }), 0.4, 0.05);
}

TEST(Drawn, ThinShapesHaveEitherSideThinOrBoth) {
  const auto legal = [](Problem p) {
    return std::min(p.m, p.n) <= 32 && within(p.k, 64, 1 << 20) && elements(p) <= 1 << 28;
  };
  EXPECT_EQ(share("thin", legal, 200), 1);
  EXPECT_NEAR(share("thin", [](Problem p) { return p.m > 32; }, 200), 0.33, 0.1);
  EXPECT_NEAR(share("thin", [](Problem p) { return p.n > 32; }, 200), 0.33, 0.1);
}

TEST(Drawn, SmallBatchesTake100Megabytes) {
  const auto legal = [](Problem p) {
    return std::ranges::all_of(sizes_of(p), [](Index size) { return within(size, 4, 128); }) &&
           within(2 * elements(p), 99'000'000, 100'000'000);
  };
  EXPECT_EQ(share("small-batches", legal), 1);
}

TEST(Drawn, HalfOfTheGeneralShapesAreAligned) {
  const auto legal = [](Problem p) {
    return std::ranges::all_of(sizes_of(p), [](Index size) { return within(size, 64, 8192); });
  };
  EXPECT_EQ(share("general", legal), 1);
  EXPECT_NEAR(share("general", [](Problem p) { return (p.m | p.n | p.k) % 8 == 0; }), 0.5, 0.05);
}

TEST(Drawn, ReductionsHaveLongRowsWhoseResultsFitInMemory) {
  const auto fits = [](Problem p) { return p.m * p.n <= 1 << 30 && (p.n | p.k) % 8 == 0; };
  EXPECT_EQ(share("vocabulary", [&](Problem p) { return fits(p) && p.n >= 32768; }), 1);
  EXPECT_EQ(share("clusters", [&](Problem p) { return fits(p) && p.m >= 32768; }), 1);
}

TEST(Drawn, RefusesAnUnknownName) { EXPECT_THROW(drawn("square", 1, 1), std::invalid_argument); }

}  // namespace
