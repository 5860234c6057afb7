/// @file
/// The problem, and the one type for a part of it, from the scheduler to the store.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::backends {

/// A problem's sizes as kernels see them: the output is always contiguous along n.
/// @ingroup tile
struct Extents {
  Index m;      ///< Rows.
  Index n;      ///< Columns.
  Index k;      ///< Depth.
  Index batch;  ///< Matrices.

  /// Whether all are the same.
  friend bool operator==(const Extents&, const Extents&) = default;
};

/// A rectangle of the output, and the slice of k that is summed for it.
///
/// It counts only what lies in the problem, so at an edge it is smaller than the kernel's tile, and
/// may be empty.
/// @tparam Int  holds the problem's sizes and its number of tiles
/// @ingroup tile
template <class Int>
struct alignas(16) Tile {
  Int batch;             ///< The matrix.
  Int row;               ///< Its first row.
  Int column;            ///< Its first column.
  Int number;            ///< The number of the block's tile that it is, or is a part of.
  Int depth;             ///< The length of its slice of k.
  int slice;             ///< Which slice that is.
  std::int16_t rows;     ///< Its rows.
  std::int16_t columns;  ///< Its columns.

  /// Its part of at most @p height x @p width that starts at (@p top, @p left).
  [[nodiscard]] HEDDLE_HOST_DEVICE Tile part(int top, int left, int height, int width) const {
    return {batch,
            row + top,
            column + left,
            number,
            depth,
            slice,
            static_cast<std::int16_t>(inside(rows - top, height)),
            static_cast<std::int16_t>(inside(columns - left, width))};
  }
};

}  // namespace heddle::backends
