/// @file
/// The Hopper backend.
#pragma once

#include <heddle/backends/pipeline/pipeline.hpp>
#include <heddle/backends/sm80/sm80.hpp>

namespace heddle::backends {

/// Hopper: wgmma fed by TMA. Models Backend.
///
/// What wgmma does not take runs on `mma.sync`, doubles in a wider shape.
/// @ingroup sm90
struct Sm90 {
  static constexpr const char* name = "sm90";                             ///< For `explain`.
  static constexpr const char* needs = "a build for sm_90a, and Hopper";  ///< For refusals.
  /// The code that can hold it. No later architecture has wgmma.
  static constexpr Generations runs_in = only(Generation::sm90);
  static constexpr bool asynchronous = true;       ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 227 * 1024;  ///< The most that a block may have.

  /// The default tiles of a form of wgmma. Pipeline says which it compiles, and how it fits them.
  template <class Mma>
  struct Tiles {
    /// Sums that are promoted need two sets of registers, so their tiles are narrower.
    static constexpr int width = Mma::run_length > 0 && !Mma::scales ? 192 : 256;
    /// The tiles. wgmma takes tf32 only along k, so `mma.sync` comes along for the other layouts.
    /// For 16 bits it takes small unaligned matrices, of which an SM must work on many at once.
    static constexpr TileSet set = [] {
      TileSet all{
          {{128, width, Mma::k}, {width, 128, Mma::k}, {128, 128, Mma::k}, {64, width / 2, Mma::k}},
          {128, 128, Mma::k}};
      if (std::is_same_v<typename Mma::A, float> && !Mma::splits) {
        for (int i = 0; i < 3; ++i) all.extra[i] = Tf32Tiles::set.extra[i];
        all.extra[3] = {{{128, 128, 32}, {2, 2, 1}, 3}};
      }
      if (Float16<typename Mma::A> && !Mma::splits) {
        all.extra[0] = {{{32, 32, 32}, {2, 1, 1}, 3}, true};
      }
      return all;
    }();
  };

  /// The tiles of a WideningMma on the product @p P, with 128 of the narrow factor's rows. With few
  /// tokens a stage has room for longer lines of those, and with fewer still an SM has room for two
  /// blocks.
  template <class P, bool Left = Narrow<typename P::A>>
  struct NarrowTiles {
    /// The k of 128 bytes of the narrow factor.
    static constexpr int line =
        1024 / bits_of<std::conditional_t<Left, typename P::A, typename P::B>>;
    /// The tiles.
    static constexpr TileSet set{
        {Shape{256, 128, 128}.transposed(Left), Shape{64, 128, line}.transposed(Left),
         Shape{32, 128, line}.transposed(Left)},
        {}};
  };

  /// The row of one form of wgmma.
  /// @tparam Part  what floats are split into, or void
  template <bool Accepts, class P, class Part = void>
  using Wgmma = KernelRow<Pipeline, Accepts && pipeline::takes<P>, Family::wgmma,
                          pipeline::WarpgroupMma<P, Part>, Tiles<pipeline::WarpgroupMma<P, Part>>>;

  /// Whether @p P is a simple product of floats under the clause @p Mode. Others take `mma.sync`.
  template <class P, Precision Mode>
  static constexpr bool one_under = P::floats_under(Mode) && P::simple;

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = Joined<
      Types<Wgmma<P::template is<f16, float, f16> || P::template is<bf16, float> || P::int8, P>,
            Wgmma<P::fp8 && !P::scaled, P>,
            KernelRow<Pipeline, pipeline::takes_widened<P>, Family::wgmma, pipeline::WideningMma<P>,
                      NarrowTiles<P>>,
            KernelRow<Pipeline, pipeline::takes_scaled<P>, Family::wgmma,
                      pipeline::BlockScalingMma<P>, Tiles<pipeline::BlockScalingMma<P>>>,
            Wgmma<P::template is<float, float> && one_under<P, Precision::tf32>, P>,
            Wgmma<one_under<P, Precision::split_f16>, P, f16>,
            Wgmma<one_under<P, Precision::split_tf32>, P, float>>,
      Sm80::MmaRows<P, 16, 4>, WmmaRows<P, Generation::sm90>, SimtRows<P>>;
};

}  // namespace heddle::backends
