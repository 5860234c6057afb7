/// @file
/// The groups and the indices that the harness draws.
#pragma once

#include <heddle/benchmark/random.hpp>
#include <heddle/core/problem.hpp>
#include <heddle/core/use.hpp>

#include <numeric>
#include <utility>
#include <vector>

namespace heddle::detail::bench {

/// Some rows, or some values of k.
struct Span {
  Index begin;  ///< The first.
  Index end;    ///< Just past the last.
};

/// Groups of uneven sizes that share out a total.
///
/// Each end is an even share's, moved at random by up to half a share. Being a function of the
/// sizes alone, it is the same on the CPU and the GPU, and the check need not trust the array that
/// a kernel was given.
struct UnevenGroups {
  Index total;  ///< The rows or the depth of all together.
  Index count;  ///< The number of groups.

  /// Where @p group ends. One group in 16, from the second on, is empty, unless it is the last.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index end(Index group) const {
    if (group < 0) return 0;
    if (group == count - 1) return total;
    const Index shares = group % 16 == 1 ? group : group + 1;
    const auto shift = static_cast<Index>(random_bits(count, shares) % total) - total / 2;
    return (shares * total + shift) / count;
  }

  /// What @p group holds.
  [[nodiscard]] HEDDLE_HOST_DEVICE Span span(Index group) const {
    return {end(group - 1), end(group)};
  }

  /// The group that holds @p row.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index holder(Index row) const {
    Index low = 0, high = count - 1;
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (row < end(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /// All the ends, as `run` takes them.
  [[nodiscard]] std::vector<std::int32_t> ends() const {
    std::vector<std::int32_t> all(count);
    for (Index group = 0; group < count; ++group)
      all[group] = static_cast<std::int32_t>(end(group));
    return all;
  }
};

/// The groups of @p problem, whose members differ as @p grouping says.
HEDDLE_HOST_DEVICE UnevenGroups groups_of(const Problem& problem, Grouping grouping) {
  return {grouping == Grouping::rows ? Index{problem.m} : Index{problem.k}, problem.batch};
}

/// The numbers below @p count, in the order that @p seed picks.
inline std::vector<std::int32_t> permutation(Index count, std::uint64_t seed) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 1; i < count; ++i) std::swap(order[i], order[random_bits(seed, i) % (i + 1)]);
  return order;
}

}  // namespace heddle::detail::bench
