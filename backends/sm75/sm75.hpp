/// @file
/// The Turing backend.
#pragma once

#include <heddle/backends/simt/simt_mma.hpp>
#include <heddle/backends/tile/corrected_mma.hpp>
#include <heddle/backends/tile/scaling_mma.hpp>
#include <heddle/backends/wmma/wmma_mma.hpp>

namespace heddle::backends {

/// Turing: `ldmatrix` and tensor cores for f16 and small integers, fed through registers. Models
/// Backend.
/// @ingroup sm75
struct Sm75 {
  static constexpr const char* name = "sm75";                      ///< For `explain`.
  static constexpr const char* needs = "sm_75 or later";           ///< For refusals.
  static constexpr Generations runs_in = since(Generation::sm75);  ///< The code that can hold it.
  static constexpr bool asynchronous = false;                      ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 64 * 1024;  ///< The most that a block may have.

  /// The row of the instruction @p M x 8 x @p K.
  template <bool Accepts, int M, int K, class P>
  using Native = Row<Accepts, Family::mma, NativeMma<M, K, P>, HeldTiles<depth_of<P, 64>>>;

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = Joined<
      Types<Native<P::template is<f16, float, f16>, 16, 8, P>, Native<P::int8, 8, 16, P>,
            Native<P::int4, 8, 32, P>,
            Native<P::template is<b1, std::int32_t> && P::xor_bits, 8, 128, P>,
            Row<P::template widens_to<f16>, Family::mma, MmaOn<16, 8, f16, P>,
                WideningTiles<P, false>>,
            Row<P::narrow_pair, Family::mma, ScalingMma<MmaOn<16, 8, f16, typename P::Unscaled>, P>,
                WideningTiles<P, false>>,
            Row<P::floats_under(Precision::split_f16), Family::mma,
                CorrectedMma<MmaOn<16, 8, f16, P>, P>, SmallTiles<32>>>,
      WmmaRows<P, Generation::sm75>, SimtRows<P, asynchronous>>;
};

}  // namespace heddle::backends
