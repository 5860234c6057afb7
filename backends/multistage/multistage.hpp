/// @file
/// A backend's catalogue: the instructions that it has, fastest first.
#pragma once

#include <heddle/backends/multistage/policies.hpp>

namespace heddle::backends {

/// One instruction of a catalogue, run by the shared main loop.
///
/// A description takes the first row that accepts its Product and agrees with its clauses. Only
/// then is the row's Mma policy instantiated.
/// @tparam Accepts  whether the instruction can compute the product
/// @tparam Tiles    the tiles to compile if the description names none
/// @ingroup multistage
template <bool Accepts, Family F, class MmaPolicy, class Tiles>
struct Row {
  static constexpr bool accepts = Accepts;        ///< Whether it can compute the product.
  static constexpr Family family = F;             ///< The instruction's family.
  static constexpr bool needs_workspace = false;  ///< Whether it cannot run without one.
  static constexpr TileSet tiles = Tiles::set;    ///< The default tiles.
  using Mma = MmaPolicy;                          ///< The Mma policy.

  /// The bundle of policies for a complete Geometry.
  template <class Backend, class P, class Tile, class Warps, int Stages, bool General, bool Pinned,
            bool Aligned>
  using Bundle = Policies<Backend, Mma, P, Tile, Warps, Stages, General, F>;

  /// @p asked, which has a tile, with defaults for the rest.
  template <class Backend, class P>
  static constexpr Geometry complete(Geometry asked, bool general) {
    const Shape tile = asked.tile;
    const int stage =
        most((tile.m * bits_of<typename P::A> + tile.n * bits_of<typename P::B>) / 8 * tile.k, 1);
    if (asked.stages == 0) {
      // More than two stages pay only with cp.async. Every GPU that has it has 99 KiB for them.
      const int wanted = Backend::asynchronous ? least(most(99 * 1024 / stage, 3), 4) : 2;
      asked.stages = most(least(wanted, Backend::shared_bytes / stage), 1);
    }
    if (asked.warps.m == 0) {
      const bool in_registers = !Backend::asynchronous || asked.stages == 1;
      asked.warps = default_warps<Mma>(tile, general ? 2 * stage : (in_registers ? stage : 0));
    }
    return asked;
  }
};

}  // namespace heddle::backends
