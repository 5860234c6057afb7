/// @file
/// The Volta backend.
#pragma once

#include <heddle/backends/simt/simt_mma.hpp>
#include <heddle/backends/sm70/quad_pair_mma.hpp>
#include <heddle/backends/tile/corrected_mma.hpp>
#include <heddle/backends/wmma/wmma_mma.hpp>

namespace heddle::backends {

/// Volta: tensor cores for f16 alone, fed through registers. Models Backend.
/// @ingroup sm70
struct Sm70 {
  static constexpr const char* name = "sm70";                      ///< For `explain`.
  static constexpr const char* needs = "sm_70 or later";           ///< For refusals.
  static constexpr Generations runs_in = since(Generation::sm70);  ///< The code that can hold it.
  static constexpr bool asynchronous = false;                      ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 96 * 1024;  ///< The most that a block may have.

  /// The tiles for f16. The extra one is for few rows.
  struct HalfTiles {
    /// The tiles.
    static constexpr TileSet set{
        {{128, 128, 32}, {64, 64, 32}}, {64, 64, 32}, {{{{32, 256, 32}, {1, 8, 1}, 2}}}};
  };

  /// The one tile for split floats. A step is a warp's whole share, so a smaller tile would leave
  /// all of its loads to one warp's registers.
  struct SplitTiles {
    static constexpr TileSet set{{{64, 64, 16}, {}, {}}, {64, 64, 16}};  ///< The tile.
  };

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue =
      Joined<Types<Row<P::template is<f16, float, f16>, Family::mma, QuadPairMma<P>, HalfTiles>,
                   Row<P::template widens_to<f16> || (P::narrow_pair && !P::scaled), Family::mma,
                       QuadPairMma<P>, HalfTiles>,
                   Row<P::floats_under(Precision::split_f16), Family::mma,
                       CorrectedMma<QuadPairMma<P>, P>, SplitTiles>>,
             WmmaRows<P, Generation::sm70>, SimtRows<P, asynchronous>>;
};

}  // namespace heddle::backends
