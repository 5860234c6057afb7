/// @file
/// The way out for partial sums, and for expressions that a BoxWriter cannot take.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/pipeline/ring.hpp>

namespace heddle::backends::pipeline {

/// Passes a warp's @p sums to the shared @p writer, in bands of the size of its StagingTile.
/// @tparam P     the Policies
/// @param top    the warp's first row in the @p tile
/// @param space  its piece of shared memory
/// @param block, sync  as for TileWriter::run
/// @ingroup pipeline
template <class P, class E, class Sums, class Sync>
HEDDLE_DEVICE void write_staged(const TileWriter<E>& writer, const Sums& sums,
                                const Tile<typename P::Count>& tile, int top, char* space,
                                const BlockFolds& block, Sync sync) {
  using Staging = typename P::Staging;
  constexpr int down = 2 * P::row_blocks;
  const int lane = ptx::lane_index();
  const Staging staging{space, lane};
  const int bands = top < tile.rows ? down * ceil_div(int{tile.columns}, Staging::columns) : 0;
  const auto fill = [&](int band) {
    HEDDLE_UNROLL
    for (int i = 0; i < down * ceil_div(P::tile_n, Staging::columns); ++i) {
      if (i != band) continue;
      const int first = i / down * Staging::columns;
      HEDDLE_UNROLL
      for (int j = 0; j < least(Staging::columns, P::tile_n - first); j += 8) {
        HEDDLE_UNROLL
        for (int plane = 0; plane < Staging::planes; ++plane) {
          ptx::store_shared(
              staging.at(plane * Staging::rows + (lane >> 2), j) +
                  bytes_of<typename Staging::Sum>((lane & 3) * 2),
              P::Mma::pair(sums[i % down / 2], (plane * P::tile_n + first + j) / 8, i % 2));
        }
      }
    }
    return tile.part(top + band % down / 2 * 64 + band % 2 * Staging::rows,
                     band / down * Staging::columns, Staging::rows, Staging::columns);
  };
  writer.run(staging, tile, ptx::warp_index(), bands, fill, true, block, sync);
}

}  // namespace heddle::backends::pipeline
