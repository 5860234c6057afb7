/// @file
/// Which tile of the output, and which range of k, a block works on.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/schedule/divisor.hpp>
#include <heddle/backends/schedule/tiling.hpp>
#include <heddle/core/use.hpp>

namespace heddle::backends {

/// Numbers the work so that blocks which run together share factors in L2. Models Scheduler.
///
/// Tiles are taken column by column within bands of `band` rows, so a wave of blocks covers a
/// square of the output and not a strip. Narrow tiles come after all the others. The grid may be
/// any size: blocks stride through the items.
/// @ingroup schedule
struct RasterScheduler {
  Extents size;       ///< The problem.
  Tiling tiling;      ///< Its items.
  unsigned* tickets;  ///< For slices that are added in turn: a zeroed counter. Otherwise null.
  Extents tiled = tiling.oriented(size);                  ///< The problem as it is tiled.
  Index rows = tiling.rows(size);                         ///< Items down a matrix.
  Index columns = tiling.columns(size);                   ///< Items across it.
  Index items = tiling.count(size);                       ///< Items of all matrices and slices.
  int band = static_cast<int>(least(rows, tiling.band));  ///< Rows of items in a band.
  /// The k-tiles of a short slice.
  Index k_tiles = ceil_div(size.k, tiling.tile.k) / tiling.slices;
  /// How many slices, the first ones, have one more.
  int long_slices = static_cast<int>(ceil_div(size.k, tiling.tile.k) % tiling.slices);
  Divisor per_slice{rows * columns * size.batch};       ///< Items of each slice.
  Divisor per_matrix{rows * columns};                   ///< Those of each matrix.
  Divisor wide_band{band * (columns - tiling.narrow)};  ///< The wide ones in a band.
  Divisor narrow_band{Index{band} * tiling.narrow};     ///< The narrow ones.
  Divisor whole_height{band};                           ///< A band's rows.
  Divisor last_height{rows % most(band, 1)};            ///< Those of a last one that has fewer.

  /// What the members of the batch differ in.
  static constexpr Grouping groups = Grouping::none;

  /// Calls @p visit with each of this block's items: with what says where it is, which is this
  /// scheduler, and with its number. All threads that ask for them must do so.
  ///
  /// A slice that is added in turn waits for the slice before it. Blocks then draw their items from
  /// a counter, so each waits only for a block that is already running, and no order of starting
  /// them can deadlock.
  ///
  /// Before it touches global memory, @p visit must wait for earlier kernels.
  /// @tparam Int     as for `at`
  /// @param scratch  4 bytes of shared memory that are free between items
  /// @param leads    whether this thread is the one that draws
  /// @param sync     waits for all of them
  /// @param taker    the number of this block, or of its cluster
  /// @param takers   how many of those there are
  template <class Int, class Sync, class Visit>
  HEDDLE_DEVICE void for_each(char* scratch, bool leads, Sync sync, int taker, int takers,
                              Visit visit) const {
    HEDDLE_NO_UNROLL
    for (Int item = taker;; item += takers) {
      if (tickets != nullptr) {
        ptx::wait_for_earlier_kernels();
        if (leads) ptx::store_shared(scratch, ptx::take_ticket(tickets));
        sync();
        item = static_cast<Int>(ptx::load_shared<unsigned>(scratch));
        sync();
      }
      if (item >= static_cast<Int>(items)) return;
      visit(*this, item);
    }
  }

  /// The first k of slice number @p slice.
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Int k_begin(int slice) const {
    return (slice * static_cast<Int>(k_tiles) + least(slice, long_slices)) * tiling.tile.k;
  }

  /// How the products lie along the k that is sliced: as the call's @p turns say.
  HEDDLE_DEVICE static Turns turns_of(const Turns& turns) { return turns; }

  /// Where that k starts in the factors.
  HEDDLE_DEVICE static int k_origin() { return 0; }

  /// The tile of item number @p item that is for the block at @p place in its cluster.
  /// @tparam Int  holds the problem's sizes and its number of items. 32 bits take half the time
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Tile<Int> at(Int item, ClusterPlace place) const {
    return locate(item, place, tiling.cluster, tiling.narrow);
  }

  /// The same for a kernel that has no clusters and no narrow tiles, in fewer instructions.
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Tile<Int> at(Int item) const {
    return locate(item, {}, {1, 1, 1}, 0);
  }

 private:
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Tile<Int> locate(Int item, ClusterPlace place, Shape cluster,
                                               int narrow_columns) const {
    const auto tall = static_cast<Int>(rows);
    const Int pass = per_slice.into(item);
    const int slice = static_cast<int>(pass) + place.deep;
    const Int number = item - pass * static_cast<Int>(per_slice.value);
    const Int batch = per_matrix.into(number);
    const Int in_matrix = number - batch * static_cast<Int>(per_matrix.value);

    // The wide items are one part of the matrix, and the narrow ones another.
    const Int wide = static_cast<Int>(columns) - narrow_columns;
    const bool narrow = narrow_columns > 0 && in_matrix >= tall * wide;
    const Int broad = narrow ? narrow_columns : wide;
    const Int in_part = narrow ? in_matrix - tall * wide : in_matrix;
    const int width = tiling.tile.n - (narrow ? tiling.narrow_by : 0);

    const Int band_start = Divisor::pick(narrow, narrow_band, wide_band).into(in_part) * band;
    const Divisor height = Divisor::pick(tall - band_start < band, last_height, whole_height);
    const Int in_band = in_part - band_start * broad;
    const Int j = height.into(in_band);
    const Int i = band_start + in_band - j * static_cast<Int>(height.value);

    const Int row = (i * cluster.m + place.down) * tiling.tile.m;
    const Int column =
        ((narrow ? wide * tiling.tile.n : 0) + j * width) * cluster.n + place.across * width;
    const Int k_end = least(k_begin<Int>(slice + 1), static_cast<Int>(size.k));
    return {batch,
            row,
            column,
            number,
            most(k_end - k_begin<Int>(slice), 0),
            slice,
            static_cast<std::int16_t>(inside(static_cast<Int>(tiled.m) - row, tiling.tile.m)),
            static_cast<std::int16_t>(inside(static_cast<Int>(tiled.n) - column, width))};
  }
};

}  // namespace heddle::backends
