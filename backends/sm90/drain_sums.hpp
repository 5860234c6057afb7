/// @file
/// The way out for partial sums, and for expressions that a BoxWriter cannot take.
#pragma once

#include <heddle/backends/common/drain.hpp>
#include <heddle/backends/sm90/ring.hpp>

namespace heddle::backends::sm90 {

/// Passes a warp's @p sums to the shared @p drain, in bands of 8 rows and one patch's width.
/// @tparam P     the Policies
/// @param top    the warp's first row in the tile
/// @param space  its piece of shared memory
/// @ingroup sm90
template <class P, class E, class Sums>
HEDDLE_DEVICE void drain_sums(const Drain<E>& drain, const Sums& sums,
                              const Order<typename P::Count>& order, int top, char* space) {
  using Patch = typename P::Patch;
  constexpr int down = 2 * P::row_blocks;
  const int lane = ptx::lane_index();
  const Patch patch{space, lane};
  const int bands = top < order.rows ? down * ceil_div(int{order.columns}, Patch::columns) : 0;
  const Work work{order.batch, order.row,   order.column, 0, 0, order.tile,
                  0,           order.slice, order.columns};
  drain.run(patch, work, ptx::warp_index(), bands, [&](int band) {
    HEDDLE_UNROLL
    for (int i = 0; i < down * ceil_div(P::tile_n, Patch::columns); ++i) {
      if (i != band) continue;
      const int first = i / down * Patch::columns;
      HEDDLE_UNROLL
      for (int j = 0; j < least(Patch::columns, P::tile_n - first); j += 8) {
        ptx::store_shared(patch.at(lane >> 2, j) + bytes_of<typename Patch::Sum>((lane & 3) * 2),
                          P::Mma::pair(sums[i % down / 2], (first + j) / 8, i % 2));
      }
    }
    const int row = top + band % down / 2 * 64 + band % 2 * Patch::rows;
    const int column = band / down * Patch::columns;
    return Place{order.row + row, order.column + column, inside(order.rows - row, Patch::rows),
                 least(order.columns - column, Patch::columns)};
  });
}

}  // namespace heddle::backends::sm90
