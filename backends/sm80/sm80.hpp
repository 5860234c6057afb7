/// @file
/// The Ampere backend.
#pragma once

#include <heddle/backends/simt/simt_mma.hpp>
#include <heddle/backends/tile/complex_mma.hpp>
#include <heddle/backends/tile/corrected_mma.hpp>
#include <heddle/backends/tile/scaling_mma.hpp>
#include <heddle/backends/wmma/wmma_mma.hpp>

namespace heddle::backends {

/// Ampere: wider instructions for more types, fed by several stages of `cp.async`. Models Backend.
///
/// Its tiles are 128 bytes deep, so that each line of a tile is a whole line of L2.
/// @ingroup sm80
struct Sm80 {
  static constexpr const char* name = "sm80";                      ///< For `explain`.
  static constexpr const char* needs = "sm_80 or later";           ///< For refusals.
  static constexpr Generations runs_in = since(Generation::sm80);  ///< The code that can hold it.
  static constexpr bool asynchronous = true;                       ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 163 * 1024;  ///< The most that a block may have.

  /// The row of an Mma whose sums take 4 bytes.
  template <bool Accepts, class M, class P>
  using Native = Row<Accepts, Family::mma, M, LargeTiles<depth_of<P, 128>>>;
  /// The row of an Mma that wraps another: it has two sums for each, and converts its fragments.
  template <bool Accepts, class M, class P>
  using Wrapped = Row<Accepts, Family::mma, M, SplitTiles<P, depth_of<P, 128>>>;
  /// The row that widens a factor to @p T.
  template <class T, class P>
  using Widened =
      Row<P::template widens_to<T>, Family::mma, MmaOn<16, 16, T, P>, WideningTiles<P, true>>;
  /// The row of two narrow factors, whose elements @p M multiplies.
  template <bool Accepts, class M, class P>
  using Pair =
      Row<Accepts && P::narrow_pair, Family::mma, ScalingMma<M, P>, WideningTiles<P, true>>;

  /// Its `mma.sync` instructions for the product @p P. Doubles take the shape @p M x 8 x @p K.
  template <class P, int M = 8, int K = 4>
  using MmaRows = Types<
      Native<P::template is<f16, float, f16> || P::template is<bf16, float>, NativeMma<16, 16, P>,
             P>,
      Native<P::int8, NativeMma<16, 32, P>, P>, Native<P::int4, NativeMma<16, 64, P>, P>,
      Native<P::template is<b1, std::int32_t>, NativeMma<16, 256, P>, P>, Widened<f16, P>,
      Widened<bf16, P>, Pair<P::fp8, Fp8Mma<typename P::Unscaled>, P>,
      Pair<true, MmaOn<16, 16, f16, typename P::Unscaled>, P>,
      Row<P::floats_under(Precision::tf32), Family::mma, MmaOn<16, 8, float, P>, Tf32Tiles>,
      Wrapped<P::floats_under(Precision::split_f16), CorrectedMma<MmaOn<16, 16, f16, P>, P>, P>,
      Wrapped<P::floats_under(Precision::split_tf32), CorrectedMma<MmaOn<16, 8, float, P>, P>, P>,
      Wrapped<P::template is<c32, c32> && P::precision == Precision::tf32,
              ComplexMma<MmaOn<16, 8, float, P>, P>, P>,
      Row<P::template is<double, double>, Family::mma, MmaOn<M, K, double, P>, DoubleTiles>,
      Row<P::template is<c64, c64>, Family::mma, ComplexMma<MmaOn<M, K, double, P>, P>,
          ComplexDoubleTiles>>;

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = Joined<MmaRows<P>, WmmaRows<P, Generation::sm80>, SimtRows<P>>;
};

}  // namespace heddle::backends
