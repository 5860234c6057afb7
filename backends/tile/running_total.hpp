/// @file
/// Where a GPU's thread keeps the second level of a long sum.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/tile/run_length.hpp>

namespace heddle::backends {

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
    for (int i = 0; i < N; i += 4) detail::repeat<4>([&](int j) { values_[start() + i + j] = 0; });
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
