/// @file
/// Which tile of the output, and which range of k, a block works on.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/geometry.hpp>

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
  Index batch;          ///< The matrix.
  Index row;            ///< The tile's first row.
  Index column;         ///< The tile's first column.
  Index k_begin;        ///< The start of its range of k.
  Index k_end;          ///< The end of it.
  Index tile;           ///< The tile's number, over the whole batch.
  Index item;           ///< Its own number.
  int slice;            ///< Which slice of k this is.
  int width;            ///< The tile's columns.
  unsigned down = 0;    ///< A number that counts up from each tile to the one below it.
  unsigned across = 0;  ///< One that counts up from each to the one beside it.
};

/// How an output is cut into items. The last few columns of them may be narrower than the rest.
struct Tiling {
  Shape item;    ///< The rows and columns of an item. Slices start at multiples of its k.
  int narrow_n;  ///< Columns of a narrow one.
  int narrow;    ///< How many of those lie across a matrix.
  int slices;    ///< Slices of k.

  /// Items down a matrix of a problem of @p size.
  [[nodiscard]] Index rows(const Extents& size) const { return ceil_div(size.m, item.m); }
  /// Items across it.
  [[nodiscard]] Index columns(const Extents& size) const {
    return ceil_div(size.n - Index{narrow} * narrow_n, item.n) + narrow;
  }
  /// All items.
  [[nodiscard]] Index count(const Extents& size) const {
    return rows(size) * columns(size) * size.batch * slices;
  }
};

/// Numbers the work so that blocks which run together share factors in L2. Models Scheduler.
///
/// Tiles are taken column by column within bands of `band` rows, so a wave of blocks covers a
/// square of the output and not a strip. Narrow tiles come after all the others. The grid may be
/// any size: blocks stride through the items.
/// @ingroup schedule
struct RasterScheduler {
  Extents size;       ///< The problem.
  Tiling tiling;      ///< Its items.
  int band;           ///< Rows of tiles in a band.
  Index rows;         ///< Tiles down a matrix.
  Index columns;      ///< Tiles across it.
  Index items;        ///< Tiles of all matrices, times slices.
  Index steps;        ///< Tiles of k in a short slice.
  int long_slices;    ///< How many slices, the first ones, have one more.
  unsigned* tickets;  ///< For slices that are added in turn: a zeroed counter. Otherwise null.

  /// The schedule of a problem of @p size.
  static RasterScheduler of(const Extents& size, const Tiling& tiling, int band,
                            unsigned* tickets) {
    const Index steps = ceil_div(size.k, tiling.item.k);
    return {size,
            tiling,
            static_cast<int>(least(tiling.rows(size), band)),
            tiling.rows(size),
            tiling.columns(size),
            tiling.count(size),
            steps / tiling.slices,
            static_cast<int>(steps % tiling.slices),
            tickets};
  }

  /// Calls @p visit with the number of each of this block's items. All threads that ask for them
  /// must do so.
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
  /// @param cluster  how many blocks take each item together: 1, 2 or 4
  template <class Int, class Sync, class Visit>
  HEDDLE_DEVICE void for_each(char* scratch, bool leads, Sync sync, int cluster,
                              Visit visit) const {
    HEDDLE_NO_UNROLL
    for (Int item = first_item(cluster);; item += ptx::block_count() >> cluster / 2) {
      if (tickets != nullptr) {
        ptx::wait_for_earlier_kernels();
        if (leads) ptx::store_shared(scratch, ptx::take_ticket(tickets));
        sync();
        item = static_cast<Int>(ptx::load_shared<unsigned>(scratch));
        sync();
      }
      if (item >= static_cast<Int>(items)) return;
      visit(item);
    }
  }

  /// The number of this block's first item, unless items are drawn.
  HEDDLE_DEVICE static int first_item(int cluster) { return ptx::block_index() >> cluster / 2; }

  /// Item number @p item.
  /// @tparam Int  holds the problem's sizes and its number of items. 32 bits take half the time
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Work at(Int item) const {
    const auto tall = static_cast<Int>(rows);
    const Int per_matrix = tall * static_cast<Int>(columns);
    const Int tiles = per_matrix * static_cast<Int>(size.batch);
    const auto slice = static_cast<int>(tiling.slices == 1 ? 0 : quotient(item, tiles));
    const Int tile = item - slice * tiles;
    const Int batch = tiles == per_matrix ? 0 : quotient(tile, per_matrix);
    const Int in_matrix = tile - batch * per_matrix;

    const Int wide = static_cast<Int>(columns) - tiling.narrow;
    const bool narrow = in_matrix >= tall * wide;
    const Int across = narrow ? tiling.narrow : wide;
    const Int in_part = narrow ? in_matrix - tall * wide : in_matrix;
    const int width = narrow ? tiling.narrow_n : tiling.item.n;

    const Int band_start = in_part < band * across ? 0 : quotient(in_part, band * across) * band;
    const Int height = least(tall - band_start, band);
    const Int in_band = in_part - band_start * across;
    const Int column = quotient(in_band, height);
    const Int row = band_start + in_band - column * height;

    const auto length = static_cast<Int>(steps);
    const Int k_begin = (slice * length + least(slice, long_slices)) * tiling.item.k;
    const Int k_end = least(k_begin + (length + (slice < long_slices ? 1 : 0)) * tiling.item.k,
                            static_cast<Int>(size.k));
    return {batch,
            row * tiling.item.m,
            (narrow ? wide * tiling.item.n : 0) + column * width,
            k_begin,
            k_end,
            tile,
            item,
            slice,
            width,
            static_cast<unsigned>(row),
            static_cast<unsigned>(column)};
  }

 private:
  template <class Int>
  HEDDLE_DEVICE static Int quotient(Int a, Int b) {
    using Unsigned = std::make_unsigned_t<Int>;  // Which spares it the signs.
    return static_cast<Int>(static_cast<Unsigned>(a) / static_cast<Unsigned>(b));
  }
};

}  // namespace heddle::backends
