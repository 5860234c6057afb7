/// @file
/// The multistage kernel's side of two-level sums.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/running_total.hpp>

namespace heddle::backends::multistage {

/// A lane's share of its warp's totals, over the runs of a long slice of k.
///
/// Accumulators are opaque, so each run's sums leave them as a tile's do, band by band through the
/// StagingTile, and meet the totals there. The main loop knows nothing of it.
/// @tparam Bands  the bands of the warp's sums
/// @ingroup multistage
template <class Staging, int Bands>
class WarpTotals {
  using Floats = Array<float, 4>;
  static constexpr int width = per_chunk<typename Staging::Sum>;
  static constexpr unsigned per_row = Staging::columns / width;
  static constexpr int chunks =
      Staging::planes * Staging::rows * int{per_row} / 32;  // A lane's, in a band.
  static constexpr int in_flight = least(power_of_two_in(chunks), 4);

 public:
  /// Sets them to zero.
  HEDDLE_DEVICE void clear() { totals_.clear(); }

  /// Adds the sums of @p band, which the warp has just put in its @p layer of @p staging, and
  /// leaves the totals in their place.
  HEDDLE_DEVICE void add(int band, const Staging& staging, int layer) {
    ptx::sync_warp();
    // Or its addresses would be worked out early, and held in registers through the main loop.
    const int lane = ptx::opaque(ptx::lane_index());
    HEDDLE_NO_UNROLL
    for (int first = 0; first < chunks; first += in_flight) {
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const auto chunk = static_cast<unsigned>((first + i) * 32 + lane);
        char* place = staging.at(static_cast<int>(chunk / per_row),
                                 static_cast<int>(chunk % per_row) * width, layer);
        auto sums = ptx::load_shared<Floats>(place);
        HEDDLE_UNROLL
        for (int j = 0; j < Floats::size; ++j)
          sums[j] = totals_.add((band * chunks + first + i) * Floats::size + j, sums[j]);
        ptx::store_shared(place, sums);
      }
    }
  }

 private:
  RunningTotal<Bands * chunks * Floats::size> totals_;
};

}  // namespace heddle::backends::multistage
