/// @file
/// The Hopper backend.
#pragma once

#include <heddle/backends/pipeline/policies.hpp>
#include <heddle/backends/sm80/sm80.hpp>

namespace heddle::backends {
namespace sm90 {
using namespace pipeline;

/// One form of wgmma in Hopper's catalogue, run by the SpecialisedKernel. It is used like a Row.
/// @tparam Part  what floats are split into, or void
/// @ingroup sm90
template <bool Accepts, class P, class Part = void>
struct GroupRow {
  using Mma = WarpgroupMma<P, Part>;  ///< The instruction.
  /// Whether it can compute the product. TMA's boxes cannot follow an interleaved factor.
  static constexpr bool accepts =
      Accepts && P::Left::Layout::interleave == 0 && P::Right::Layout::interleave == 0;
  static constexpr Family family = Family::wgmma;                 ///< The instruction's family.
  static constexpr bool needs_workspace = !std::is_void_v<Part>;  ///< Floats are split there.
  /// The depth of a panel.
  static constexpr int depth =
      needs_workspace ? (std::is_same_v<Part, f16> ? 64 : 32) : depth_of<P, line_bytes>;
  /// Sums that are promoted need two sets of registers, so their tiles are narrower.
  static constexpr bool promotes = needs_workspace || Float8<typename P::A>;
  /// The default tiles. Each direct one stands for all narrower ones too.
  static constexpr TileSet tiles{
      {{128, promotes ? 192 : 256, depth}, {64, promotes ? 96 : 128, depth}, {}},
      {128, 128, depth}};

  /// The bundle of policies for a complete Geometry.
  template <class Backend, class Product, class Tile, class Warps, int Stages, bool General,
            bool Pinned, bool Aligned>
  using Bundle =
      pipeline::Policies<Backend, Mma, P, Tile, Warps, Stages, General,
                         !Pinned && !General && Tile::m == Warps::m * 16, General && Aligned>;

  /// @p asked, which has a tile, with default warps. Its stages are left to each launch.
  template <class Backend, class Product>
  static constexpr Geometry complete(Geometry asked, bool /*general*/) {
    if (asked.warps.m == 0) asked.warps = {asked.tile.m > 64 ? 8 : 4, 1, 1};
    return asked;
  }
};

}  // namespace sm90

/// Hopper: wgmma fed by TMA. What wgmma does not take runs on `mma.sync`, doubles in a wider shape.
/// @ingroup sm90
struct Sm90 {
  static constexpr const char* name = "sm90";                 ///< For `explain`.
  static constexpr Generation generation = Generation::sm90;  ///< The only one that runs it.
  static constexpr bool asynchronous = true;                  ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 227 * 1024;             ///< The most that a block may have.

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = TypeList<
      TypeList<sm90::GroupRow<
                   P::template is<f16, float, f16> || P::template is<bf16, float> || P::int8, P>,
               sm90::GroupRow<Float8<typename P::A> && Float8<typename P::B> &&
                                  std::is_same_v<typename P::Sum, float>,
                              P>,
               sm90::GroupRow<P::template is<float, float> && P::precision == Precision::tf32, P>,
               sm90::GroupRow<P::template floats_under<Precision::split_f16>, P, f16>,
               sm90::GroupRow<P::template floats_under<Precision::split_tf32>, P, float>>,
      Sm80::MmaRows<P, 16, 4>, WmmaRows<P, generation>, SimtRows<P>>;
};

}  // namespace heddle::backends
