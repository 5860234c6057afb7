/// @file
/// The Volta backend.
#pragma once

#include <heddle/backends/common/corrected_mma.hpp>
#include <heddle/backends/simt/simt_mma.hpp>
#include <heddle/backends/sm70/quad_pair_mma.hpp>
#include <heddle/backends/wmma/wmma_mma.hpp>

namespace heddle::backends {

/// Volta: tensor cores for f16 alone, fed through registers.
/// @ingroup sm70
struct Sm70 {
  static constexpr const char* name = "sm70";                 ///< For `explain`.
  static constexpr Generation generation = Generation::sm70;  ///< The first that runs it.
  static constexpr bool asynchronous = false;                 ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 96 * 1024;              ///< The most that a block may have.

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = TypeList<
      TypeList<Row<P::template is<f16, float, f16>, Family::mma, QuadPairMma<P>, LargeTiles<32>>,
               Row<P::template floats_under<Precision::split_f16>, Family::mma,
                   CorrectedMma<QuadPairMma<P>, P>, SmallTiles<32>>>,
      WmmaRows<P, generation>, SimtRows<P>>;
};

}  // namespace heddle::backends
