/// @file
/// Hopper's kernel, as catalogues name it.
#pragma once

#include <heddle/backends/pipeline/policies.hpp>
#include <heddle/backends/pipeline/rules.hpp>

namespace heddle::backends {

/// The warp-specialised kernel of wgmma: a producer fills a ring of stages, mostly by TMA, and
/// consumer warpgroups multiply them. Models Kernel.
/// @ingroup pipeline
struct Pipeline {
  /// @p asked, which has a tile, with default warps. Its stages are left to each launch.
  template <class B>
  static constexpr Geometry complete(Geometry asked) {
    if (asked.warps.m == 0) asked.warps = {asked.tile.m > 64 ? 8 : 4, 1, 1};
    return asked;
  }

  /// Its rules.
  template <class B>
  using Rules = pipeline::Rules<B>;
  /// Its policies. A default tile is fitted to each call, if each warp has one step of its rows.
  template <class B>
  using Bundle =
      pipeline::Policies<typename B::Backend, typename B::Mma, typename B::Product,
                         typename B::Tile, typename B::Warps, B::geometry.stages, B::general,
                         !B::pinned && !B::general && B::Tile::m == B::Warps::m * B::Mma::m,
                         B::general && B::request.aligned>;
  /// Floats are split in the workspace.
  template <class Mma>
  static constexpr bool needs_workspace = Mma::splits;
  static constexpr auto offer = &pipeline::offer;  ///< Its choices and their costs.
};

}  // namespace heddle::backends
