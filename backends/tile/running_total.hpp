/// @file
/// Sums over a very long k, in two levels.
///
/// The longer one running sum gets, the more of each new product it rounds away: a float stops
/// counting ones at 2^24, and tensor cores cut their sums short, which is a bias that grows with k.
/// So a long slice of k is summed in runs that each start from zero, and ordinary float additions
/// join the runs. That needs no workspace, and works with any tile.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>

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

/// One thread's totals of the runs so far: @p N floats in its local memory.
///
/// They are touched once in a run, and a main loop has no registers to spare for them.
/// @ingroup tile
template <int N>
class RunningTotal {
 public:
  /// Sets all to zero. Until then they have no values, and have cost nothing.
  HEDDLE_DEVICE void clear() {
    HEDDLE_NO_UNROLL
    for (int i = 0; i < N; i += 4) repeat<4>([&](int j) { values_[start() + i + j] = 0; });
  }

  /// Adds @p value to total number @p i, and returns that total.
  HEDDLE_DEVICE float add(int i, float value) { return values_[start() + i] += value; }

  /// Total number @p i.
  HEDDLE_DEVICE float operator[](int i) const { return values_[start() + i]; }

 private:
  // An array whose indices the compiler knows would become registers. The 4 shows it that
  // neighbouring totals can still move in accesses of 16 bytes.
  HEDDLE_DEVICE static int start() { return 4 * ptx::unknown_zero(); }

  alignas(16) Array<float, round_up(N, 4) + 4> values_;
};

}  // namespace heddle::backends
