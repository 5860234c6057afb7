// Whether two strided blocks share a byte, against marking every byte.
#include <heddle/core/overlap.hpp>
#include <support/fill.hpp>

#include <gtest/gtest.h>

#include <bitset>

namespace footprints {
namespace {

using heddle::detail::Footprint;
using heddle::detail::Index;
using heddle::detail::overlaps_itself;
using Bytes = std::bitset<1024>;

constexpr Index origin = 400;

Footprint random_footprint(conformance::Dice& dice) {
  const Index length = dice.between(0, 6);
  return {origin + dice.between(0, 100),
          length,
          {length + dice.between(0, 20), dice.between(0, 5)},
          {dice.between(-70, 70), dice.between(0, 4)}};
}

Bytes bytes_of_matrix(const Footprint& x, Index matrix) {
  Bytes bytes;
  for (Index line = 0; line <= x.lines.last; ++line) {
    for (Index byte = 0; byte < x.length; ++byte) {
      bytes.set(x.start + matrix * x.matrices.step + line * x.lines.step + byte);
    }
  }
  return bytes;
}

/// All the bytes of a Footprint, and whether two of its matrices share one.
struct Marked {
  Bytes bytes;
  bool twice = false;

  explicit Marked(const Footprint& x) {
    for (Index matrix = 0; matrix <= x.matrices.last; ++matrix) {
      const Bytes more = bytes_of_matrix(x, matrix);
      twice = twice || (bytes & more).any();
      bytes |= more;
    }
  }
};

TEST(Overlap, AgreesWithBruteForce) {
  conformance::Dice dice{1};
  constexpr int rounds = 20000;
  int pairs = 0, selves = 0;
  for (int round = 0; round < rounds; ++round) {
    const Footprint x = random_footprint(dice);
    Footprint y = random_footprint(dice);
    if (dice.one_in(3)) y.lines.step = std::max(x.lines.step, y.length);  // Blocks of one array.
    const Marked marked(x);
    const bool shared = (marked.bytes & Marked(y).bytes).any();
    ASSERT_EQ(overlap(x, y), shared) << "round " << round;
    ASSERT_EQ(overlap(y, x), shared) << "round " << round;
    ASSERT_EQ(overlaps_itself(x), marked.twice) << "round " << round;
    pairs += shared ? 1 : 0;
    selves += marked.twice ? 1 : 0;
  }
  for (const int count : {pairs, selves}) {  // Both answers were common.
    EXPECT_GT(count, rounds / 10);
    EXPECT_LT(count, rounds * 9 / 10);
  }
}

TEST(Overlap, DecidesLargeBlocksOfOneArrayToTheByte) {
  constexpr Index ld = 1 << 20, lines = 100000, stride = ld * 2 * lines;
  const auto block = [](Index row, Index column) {
    return Footprint{row * ld + column, 1000, {ld, lines - 1}, {stride, 9999}};
  };
  EXPECT_FALSE(overlap(block(0, 0), block(0, 1000)));
  EXPECT_TRUE(overlap(block(0, 0), block(0, 999)));
  EXPECT_FALSE(overlap(block(0, 0), block(lines, 0)));
  EXPECT_TRUE(overlap(block(0, 0), block(lines - 1, 999)));
  EXPECT_TRUE(overlap(block(0, 0), block(lines + 1, 0)));  // It runs into the next matrix.
}

// Attention heads lie side by side in each row, so the batch stride is shorter than ld.
TEST(Overlap, LetsMatricesInterleave) {
  EXPECT_FALSE(overlaps_itself({0, 128, {12 * 128, 65535}, {128, 11}}));
  EXPECT_TRUE(overlaps_itself({0, 128, {12 * 128, 65535}, {128, 12}}));
}

}  // namespace
}  // namespace footprints
