/// @file
/// Where the function of `map` records its calls.
#pragma once

#include <support/numbers.hpp>

namespace conformance {

/// The calls for one element.
struct Tally {
  int calls = 0;
  float argument = 0;  ///< That of the last.
};

/// A Tally for each element, by rows, and one more for all calls outside them.
struct Ledger {
  Tally* tallies = nullptr;  ///< If null, nothing is recorded.
  Index rows = 0, columns = 0;

  __host__ __device__ void record(Index row, Index column, float argument) const {
    if (tallies == nullptr) return;
    const bool real = row >= 0 && row < rows && column >= 0 && column < columns;
    Tally& tally = tallies[real ? row * columns + column : rows * columns];
    tally.argument = argument;
#ifdef __CUDA_ARCH__
    atomicAdd(&tally.calls, 1);
#else
    ++tally.calls;
#endif
  }
};

}  // namespace conformance
