/// @file
/// Sums over a very long k, in two levels.
///
/// The longer one running sum gets, the more of each new product it rounds away: a float stops
/// counting ones at 2^24, and tensor cores cut their sums short, which is a bias that grows with k.
/// So a long slice of k is summed in runs that each start from zero, and ordinary float additions
/// join the runs. That needs no workspace, and works with any tile.
#pragma once

#include <heddle/core/elements.hpp>

namespace heddle::backends {

/// Whether sums of type @p Sum are kept in two levels. Integers are exact, doubles have bits to
/// spare, and `accumulate<f16>` asks for f16.
template <class Sum>
inline constexpr bool sums_in_runs = OneOf<Sum, float, c32>;

/// The longest slice of k that is one run. The shapes of layers end here, and so pay nothing.
inline constexpr int longest_single_run = 32768;
/// The k of each run of a longer slice, counted from the slice's start.
inline constexpr int short_run = 4096;

/// The k of the runs in which a slice of some @p depth is summed. The last may be shorter.
template <class Int>
HEDDLE_HOST_DEVICE constexpr Int run_length_for(Int depth) {
  return depth > longest_single_run ? Int{short_run} : depth;
}

}  // namespace heddle::backends
