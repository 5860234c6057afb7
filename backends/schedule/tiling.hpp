/// @file
/// How a problem is cut into items of work.
#pragma once

#include <heddle/backends/tile/geometry.hpp>
#include <heddle/backends/tile/tile.hpp>

namespace heddle::backends {

/// The widths of fitted tiles are multiples of this.
inline constexpr int width_step = 16;

/// How a problem is cut into items, each of which is one tile for every block of a cluster.
/// @ingroup schedule
struct Tiling {
  Shape tile{};            ///< A block's tile. Slices of k start at multiples of its depth.
  Shape cluster{1, 1, 1};  ///< Blocks that take an item together.
  int narrow = 0;  ///< The last columns of items, whose tiles are one `width_step` narrower.
  int slices = 1;  ///< Slices of k.
  int band = 1;    ///< Rows of items that are taken together.

  /// Items down a matrix of a problem of @p size.
  [[nodiscard]] Index rows(const Extents& size) const {
    return ceil_div(size.m, tile.m * cluster.m);
  }
  /// Items across it.
  [[nodiscard]] Index columns(const Extents& size) const {
    return ceil_div(size.n + Index{narrow} * width_step * cluster.n, tile.n * cluster.n);
  }
  /// All items.
  [[nodiscard]] Index count(const Extents& size) const {
    return rows(size) * columns(size) * size.batch * slices;
  }
};

}  // namespace heddle::backends
