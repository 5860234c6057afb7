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
  Shape tile{};  ///< A block's tile. Slices of k start at multiples of its depth.
  /// Blocks that take an item together. Along k they take different slices of one tile.
  Shape cluster{1, 1, 1};
  int narrow = 0;              ///< How many columns of items, the last ones, have narrower tiles.
  int narrow_by = width_step;  ///< By how many columns.
  int slices = 1;              ///< Slices of k.
  int band = 1;                ///< Rows of items that are taken together.
  /// Whether the kernel exchanges the factors, and so tiles the output's transpose.
  bool exchanged = false;

  /// A problem of @p size, as it is tiled.
  [[nodiscard]] Extents oriented(const Extents& size) const {
    return exchanged ? Extents{size.n, size.m, size.k, size.batch} : size;
  }
  /// Items down a matrix of a problem of @p size.
  [[nodiscard]] Index rows(const Extents& size) const {
    return ceil_div(oriented(size).m, tile.m * cluster.m);
  }
  /// Items across it.
  [[nodiscard]] Index columns(const Extents& size) const {
    return ceil_div(oriented(size).n + Index{narrow} * narrow_by * cluster.n, tile.n * cluster.n);
  }
  /// The items of each tile, whose sums meet in the workspace.
  [[nodiscard]] int partial_sums() const { return slices / cluster.k; }
  /// All items.
  [[nodiscard]] Index count(const Extents& size) const {
    return rows(size) * columns(size) * size.batch * partial_sums();
  }
};

/// Two products that take turns, laid end to end along one k. Slices and runs then need to know
/// nothing of them.
/// @ingroup schedule
struct Turns {
  Index first;   ///< The depth of the first product.
  Index start;   ///< Where the second starts: at the next k-tile.
  Index second;  ///< Its depth.
};

/// A block's place in its cluster.
struct ClusterPlace {
  int down = 0;    ///< Along m.
  int across = 0;  ///< Along n.
  int deep = 0;    ///< Along k.
};

}  // namespace heddle::backends
