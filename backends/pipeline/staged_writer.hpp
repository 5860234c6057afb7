/// @file
/// The way out for partial sums, and for expressions that a BoxWriter cannot take.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/pipeline/ring.hpp>

namespace heddle::backends::pipeline {

/// Passes a warp's @p sums to the shared @p drain, in bands of 8 rows and one patch's width.
/// @tparam P     the Policies
/// @param top    the warp's first row in the tile
/// @param space  its piece of shared memory
/// @ingroup pipeline
template <class P, class E, class Sums>
HEDDLE_DEVICE void write_staged(const TileWriter<E>& drain, const Sums& sums,
                                const Order<typename P::Count>& order, int top, char* space) {
  using StagingTile = typename P::StagingTile;
  constexpr int down = 2 * P::row_blocks;
  const int lane = ptx::lane_index();
  const StagingTile patch{space, lane};
  const int bands =
      top < order.rows ? down * ceil_div(int{order.columns}, StagingTile::columns) : 0;
  const Work work{order.batch, order.row,   order.column, 0, 0, order.tile,
                  0,           order.slice, order.columns};
  drain.run(patch, work, ptx::warp_index(), bands, [&](int band) {
    HEDDLE_UNROLL
    for (int i = 0; i < down * ceil_div(P::tile_n, StagingTile::columns); ++i) {
      if (i != band) continue;
      const int first = i / down * StagingTile::columns;
      HEDDLE_UNROLL
      for (int j = 0; j < least(StagingTile::columns, P::tile_n - first); j += 8) {
        ptx::store_shared(
            patch.at(lane >> 2, j) + bytes_of<typename StagingTile::Sum>((lane & 3) * 2),
            P::Mma::pair(sums[i % down / 2], (first + j) / 8, i % 2));
      }
    }
    const int row = top + band % down / 2 * 64 + band % 2 * StagingTile::rows;
    const int column = band / down * StagingTile::columns;
    return Place{order.row + row, order.column + column,
                 inside(order.rows - row, StagingTile::rows),
                 least(order.columns - column, StagingTile::columns)};
  });
}

}  // namespace heddle::backends::pipeline
