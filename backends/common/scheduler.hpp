/// @file
/// Which tile of the output, and which range of k, a block works on.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends {

/// A problem's sizes as kernels see them: the output is always contiguous along n.
struct Extents {
  Index m;      ///< Rows.
  Index n;      ///< Columns.
  Index k;      ///< Depth.
  Index batch;  ///< Matrices.

  /// Whether all are the same.
  friend bool operator==(const Extents&, const Extents&) = default;
};

/// One item of work.
struct Work {
  Index batch;    ///< The matrix.
  Index row;      ///< The tile's first row.
  Index column;   ///< The tile's first column.
  Index k_begin;  ///< The start of its range of k.
  Index k_end;    ///< The end of it.
  Index tile;     ///< The tile's number, over the whole batch.
  Index item;     ///< Its own number.
  int slice;      ///< Which slice of k this is.
};

/// Numbers the work so that blocks which run together share factors in L2. Models Scheduler.
///
/// Tiles are taken column by column within bands of `band` rows, so a wave of blocks covers a
/// square of the output and not a strip. The grid may be any size: blocks stride through the items.
/// @ingroup common
struct RasterScheduler {
  Extents size;       ///< The problem.
  int tile_m;         ///< Rows of an item.
  int tile_n;         ///< Columns of an item.
  int tile_k;         ///< Slices start at multiples of this.
  int band;           ///< Rows of tiles in a band.
  int slices;         ///< Slices of k.
  Index rows;         ///< Tiles down a matrix.
  Index columns;      ///< Tiles across it.
  Index items;        ///< Tiles of all matrices, times slices.
  Index steps;        ///< Tiles of k in a short slice.
  int long_slices;    ///< How many slices, the first ones, have one more.
  unsigned* tickets;  ///< For slices that are added in turn: a zeroed counter. Otherwise null.

  /// The schedule of a problem of @p size.
  static RasterScheduler of(const Extents& size, int tile_m, int tile_n, int tile_k, int band,
                            int slices, unsigned* tickets) {
    const Index rows = ceil_div(size.m, tile_m);
    const Index columns = ceil_div(size.n, tile_n);
    const Index steps = ceil_div(size.k, tile_k);
    return {size,
            tile_m,
            tile_n,
            tile_k,
            band,
            slices,
            rows,
            columns,
            rows * columns * size.batch * slices,
            steps / slices,
            static_cast<int>(steps % slices),
            tickets};
  }

  /// Calls @p visit with the Work of each of this block's items. All threads that ask for them must
  /// do so.
  ///
  /// A slice that is added in turn waits for the slice before it. Blocks then draw their items from
  /// a counter, so each waits only for a block that is already running, and no order of starting
  /// them can deadlock.
  ///
  /// Before it touches global memory, @p visit must wait for earlier kernels.
  /// @param scratch  4 bytes of shared memory that are free between items
  /// @param leads    whether this thread is the one that draws
  /// @param sync     waits for all of them
  /// @param cluster  how many blocks take each item together: 1, 2 or 4
  template <class Sync, class Visit>
  HEDDLE_DEVICE void for_each(char* scratch, bool leads, Sync sync, int cluster,
                              Visit visit) const {
    const int shift = cluster / 2;
    HEDDLE_NO_UNROLL
    for (Index item = ptx::block_index() >> shift;; item += ptx::block_count() >> shift) {
      if (tickets != nullptr) {
        ptx::wait_for_earlier_kernels();
        if (leads) ptx::store_shared(scratch, ptx::take_ticket(tickets));
        sync();
        item = ptx::load_shared<unsigned>(scratch);
        sync();
      }
      if (item >= items) return;
      visit(at(item));
    }
  }

  /// Item number @p item.
  [[nodiscard]] HEDDLE_DEVICE Work at(Index item) const {
    const Index per_matrix = rows * columns;
    const auto slice = static_cast<int>(slices == 1 ? 0 : item / (per_matrix * size.batch));
    const Index tile = item - slice * per_matrix * size.batch;
    const Index batch = size.batch == 1 ? 0 : tile / per_matrix;
    const Index in_matrix = tile - batch * per_matrix;

    const Index band_start = in_matrix / (band * columns) * band;
    const Index height = least(rows - band_start, band);
    const Index in_band = in_matrix - band_start * columns;
    const Index column = in_band / height;
    const Index row = band_start + in_band - column * height;

    const Index k_begin = (slice * steps + least(slice, long_slices)) * tile_k;
    const Index k_end = least(k_begin + (steps + (slice < long_slices ? 1 : 0)) * tile_k, size.k);
    return {batch, row * tile_m, column * tile_n, k_begin, k_end, tile, item, slice};
  }
};

}  // namespace heddle::backends
