/// @file
/// Sums over slices of k, while they wait in the workspace.
#pragma once

#include <heddle/backends/tile/tile.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends {

/// @p a + @p b, place by place.
template <class Sum, int N>
HEDDLE_DEVICE Array<Sum, N> add_each(Array<Sum, N> a, const Array<Sum, N>& b) {
  HEDDLE_UNROLL
  for (int i = 0; i < N; ++i) a[i] = detail::add(a[i], b[i]);
  return a;
}

/// The workspace's row-major copies of the output, in the accumulator's type.
///
/// With a second pass there is a copy for each slice. Slices that take turns share one copy, and
/// have a flag for each warp of each tile that says whose turn it is.
/// @ingroup epilogue
struct PartialSums {
  static constexpr int row_multiple = 8;  ///< Rows are padded to this, so each starts on 16 bytes.
  static constexpr int flags_per_tile = 32;  ///< The most warps that a block can have.

  char* data;       ///< The first copy.
  unsigned* turns;  ///< The zeroed flags, if slices take turns. Otherwise null.
  Index ld;         ///< Sums from row to row.
  Index rows;       ///< Rows from one matrix to the next: 0 for row groups, which are one.
  Index per_plane;  ///< Sums of one accumulator in a copy. Those of a second follow.
  Index per_slice;  ///< Sums from copy to copy; 0 if slices take turns.
  int slices;       ///< Slices of k. With 1, nothing here is used.

  /// The address of a sum.
  template <class Sum>
  [[nodiscard]] HEDDLE_DEVICE char* at(int slice, Index batch, Index row, Index column,
                                       int plane = 0) const {
    return data + bytes_of<Sum>(slice * per_slice + plane * per_plane + (batch * rows + row) * ld +
                                column);
  }

  /// Whether the work on @p slice ends with the complete sum.
  [[nodiscard]] HEDDLE_DEVICE bool completes(int slice) const {
    return slices == 1 || (turns != nullptr && slice == slices - 1);
  }
};

}  // namespace heddle::backends
