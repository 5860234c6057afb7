// The groups and indices that the harness draws.
#include <heddle/benchmark/routing.hpp>

#include <gtest/gtest.h>

#include <algorithm>

namespace {

namespace bench = heddle::detail::bench;

TEST(Routing, GroupsShareOutEveryRow) {
  for (const int total : {1, 2, 7, 130, 1000}) {
    for (const int count : {1, 2, 3, 18, 1024}) {
      const bench::UnevenGroups groups{total, count};
      const std::vector<int> ends = groups.ends();
      ASSERT_TRUE(std::ranges::is_sorted(ends) && ends.front() >= 0 && ends.back() == total);
      for (int row = 0; row < total; ++row)
        ASSERT_EQ(groups.holder(row), std::ranges::upper_bound(ends, row) - ends.begin());
    }
  }
}

TEST(Routing, GroupsAreUnevenAndSomeAreEmpty) {
  std::vector<int> sizes = bench::UnevenGroups{32768, 128}.ends();
  std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
  EXPECT_EQ(std::ranges::count(sizes, 0), 8);
  EXPECT_GT(std::ranges::count_if(sizes, [](int size) { return size < 192 || size > 320; }), 48);
}

TEST(Routing, AnIndexPicksEachRowOnceInAnOrderOfItsOwn) {
  std::vector<int> rows = bench::permutation(100, 1);
  EXPECT_NE(rows, bench::permutation(100, 2));
  std::ranges::sort(rows);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(rows[i], i);
}

}  // namespace
