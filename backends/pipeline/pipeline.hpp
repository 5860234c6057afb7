/// @file
/// Hopper's kernel, as catalogues name it.
#pragma once

#include <heddle/backends/pipeline/policies.hpp>
#include <heddle/backends/pipeline/rules.hpp>

namespace heddle::backends {

namespace pipeline {

/// Whether the kernel exchanges the factors for a @p Listed tile that is not @p Fixed.
///
/// Only wgmma's columns come in small steps, so it does that to fit a tall tile's rows to a
/// problem. And only wgmma's left factor can be widened in registers.
template <class Mma, class Listed, bool Fixed>
inline constexpr bool exchanges =
    !Fixed && (Mma::widens ? Narrow<typename Mma::B> : Listed::m > Listed::n);

}  // namespace pipeline

/// The warp-specialised kernel of wgmma: a producer fills a ring of stages, mostly by TMA, and
/// consumer warpgroups multiply them. Models Kernel.
/// @ingroup pipeline
struct Pipeline {
  /// Whether the kernel for @p B exchanges the factors.
  template <class B>
  static constexpr bool exchanges =
      pipeline::exchanges<typename B::Mma, typename B::Listed, B::pinned || B::general>;

  /// @p asked, which has a tile, with default warps. Its stages are left to each launch.
  template <class B>
  static constexpr Geometry complete(Geometry asked) {
    // The other `exchanges` cannot be asked yet: it needs all of B, of which this makes a part.
    constexpr bool fixed = B::pinned || B::general;
    const bool exchanged = pipeline::exchanges<typename B::Mma, typename B::Listed, fixed>;
    if (asked.warps.m == 0)
      asked.warps = Shape{asked.tile.m > 64 || exchanged ? 8 : 4, 1, 1}.transposed(exchanged);
    return asked;
  }

  /// Whether @p B is the square default tile, of which one consumer can hold all sums.
  template <class B>
  static constexpr bool alternates = !B::pinned && !B::general && B::Listed::m == B::Listed::n;

  /// Whether @p B can be run by a kernel that has only a BoxWriter and warps of its own choice.
  template <class B>
  static constexpr bool boxes_suffice =
      pipeline::fits_boxes(B::uniform_bits, B::inputs) && B::asked.warps.m == 0 &&
      B::request.slices <= 1 && !B::request.serial;

  /// Whether the kernel that exchanges can run @p B. It cannot honour clauses or words that speak
  /// of rows or columns.
  template <class B>
  static constexpr bool may_exchange =
      boxes_suffice<B> && B::Mma::a_along_k && !B::Mma::splits && B::uniform_bits >= 16 &&
      B::request.cluster.m == 0 && B::request.band == 0 && B::request.reach == 1 &&
      !B::request.folds.any();

  /// Whether any narrow factor of @p B comes to be on wgmma's left, and any scales can be brought.
  template <class B>
  static constexpr bool decodes =
      (!B::Mma::widens || (exchanges<B> ? may_exchange<B> : Narrow<typename B::Mma::A>)) &&
      !(B::Product::scaled && B::request.serial);

  /// Two consumers take tiles of 64 rows too, so the kernel with one is for `warps<4, 1>` alone.
  /// The one that alternates is for expressions that take long, and whose operands do not come
  /// through the ring. It counts its tiles beforehand, which groups do not allow, and reductions
  /// are faster without it, as its tiles are half as wide.
  template <class B>
  static constexpr bool wants = [] {
    if (B::Mma::widens) return B::pinned || B::suits_folds;
    if (exchanges<B>) return may_exchange<B>;
    if (alternates<B>) {
      return boxes_suffice<B> && B::laborious && B::inputs == 0 && B::Mma::run_length == 0 &&
             B::Product::Second::planes == 1 && !B::request.ends_in_kernel() &&
             !B::Product::indexed;
    }
    return B::pinned || B::Listed::m > 64 || B::asked.warps.m == 4;
  }();

  /// The kind of kernel for @p B. A default tile is fitted to each call, if each warp has one step
  /// of its rows.
  template <class B>
  static constexpr pipeline::Variant variant = [] {
    using enum pipeline::Variant;
    if (B::general) return B::request.aligned ? general_aligned : general;
    if (alternates<B>) return alternating;
    return !B::pinned && B::Tile::m == B::Warps::m * B::Mma::m ? fitted : pinned;
  }();

  /// Its rules.
  template <class B>
  using Rules = pipeline::Rules<B, exchanges<B>, decodes<B>>;
  /// Its policies.
  template <class B>
  using Bundle = std::conditional_t<
      exchanges<B>,
      pipeline::Policies<typename B::Backend, typename B::Mma::Exchanged,
                         typename B::Product::Exchanged, Dims<B::Tile::n, B::Tile::m, B::Tile::k>,
                         Dims<8, 1, 1>, B::geometry.stages, pipeline::Variant::exchanged, 0>,
      pipeline::Policies<typename B::Backend, typename B::Mma, typename B::Product,
                         typename B::Tile, typename B::Warps, B::geometry.stages, variant<B>,
                         BlockFolds::bytes(B::request.folds, B::geometry.tile, B::geometry.warps)>>;
  /// Floats are split in the workspace, and only TMA loads narrow or scaled factors.
  template <class Mma>
  static constexpr bool needs_workspace = Mma::splits || Mma::widens || Mma::scales;
  static constexpr auto offer = &pipeline::offer;  ///< Its choices and their costs.
};

}  // namespace heddle::backends
