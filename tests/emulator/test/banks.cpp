// The count of bank conflicts, on patterns whose cost the CUDA programming guide gives.

#include "kernel.hpp"

#include <heddle/backends/ptx/ldmatrix.hpp>

#include <gtest/gtest.h>

namespace {

/// The conflicts of one warp's @p access, when its lanes' addresses are @p stride bytes apart.
template <class Value>
std::int64_t conflicts(Value (*access)(const char*), int stride) {
  emulator::BankCounts counts;
  const emulator::Scope counting({.banks = &counts});
  launch([&] { access(ptx::shared_memory() + stride * ptx::lane_index()); }, {1, 8192});
  EXPECT_EQ(counts.loads.needed, sizeof(Value) / 4);
  return counts.loads.conflicts;
}

TEST(Banks, ConflictWhenLanesWantDifferentWordsOfOne) {
  EXPECT_EQ(conflicts(ptx::load_shared<float>, 0), 0);
  EXPECT_EQ(conflicts(ptx::load_shared<float>, 12), 0);
  EXPECT_EQ(conflicts(ptx::load_shared<float>, 8), 1);
  EXPECT_EQ(conflicts(ptx::load_shared<float>, 128), 31);
  EXPECT_EQ(conflicts(ptx::load_shared<double>, 8), 0);
  EXPECT_EQ(conflicts(ptx::load_shared<double>, 16), 2);
  EXPECT_EQ(conflicts(ptx::ldmatrix<false>, 128), 4 * 7);
  EXPECT_EQ(conflicts(ptx::ldmatrix<false>, 144), 0);
}

TEST(Banks, CountStoresApart) {
  emulator::BankCounts counts;
  const emulator::Scope counting({.banks = &counts});
  launch([] { ptx::store_shared(ptx::shared_memory() + 32 * ptx::lane_index(), Array<int, 4>{}); });
  EXPECT_EQ(counts.stores.conflicts, 4);
  EXPECT_EQ(counts.loads.needed, 0);
}

}  // namespace
