/// @file
/// Where the scales and zeros of a factor's tile lie in shared memory.
#pragma once

#include <heddle/backends/tile/decoder.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends {

/// The entries of a Decoder for an @p MN x @p K tile of the scaled Factor @p F.
///
/// A tile need not be whole blocks, so the table has a grid of its own, whose every cell lies in
/// one block. Cells past the end of k hold a scale of 0. Those past the tile's rows may hold
/// anything.
/// @ingroup stage_layouts
template <class F, class W, int MN, int K>
struct ScaleTable {
  using Entries = Decoder<F, W>;                  ///< What makes the entries.
  static constexpr int alike = F::Blocks::alike;  ///< The rows of a cell.
  /// Its depth.
  static constexpr int grain = least(power_of_two_in(K), power_of_two_in(F::Blocks::deep));
  static constexpr int k = K;                                          ///< The tile's depth.
  static constexpr int rows = MN / alike;                              ///< Cells down the tile.
  static constexpr int cells = rows * (K / grain);                     ///< Cells in all.
  static constexpr int entry_bytes = sizeof(typename Entries::Entry);  ///< The size of each.
  /// Whether the entries are followed by how much of the tile's k is in the factor. Past that, an
  /// element of 0 less a zero would be a value that is not 0.
  static constexpr bool ends = has_zeros<F> && std::is_same_v<W, float>;
  /// Whether its entries are floats that lie evenly spaced in memory, so that `cp.async` can bring
  /// them as they are.
  static constexpr bool verbatim = std::is_same_v<typename F::Blocks::Scales::Element, float> &&
                                   has_plain_lines<typename F::Blocks::Scales> && !has_zeros<F> &&
                                   grain == K && (alike > 1 || F::Blocks::across == 1);
  /// The size of it all.
  static constexpr int bytes = round_up(cells * entry_bytes + (ends ? 4 : 0), 16);

  /// The byte offset of the entry for (@p i, @p p).
  HEDDLE_DEVICE static int offset(int i, int p) {
    return static_cast<int>(static_cast<unsigned>(p) / grain * rows +
                            static_cast<unsigned>(i) / alike) *
           entry_bytes;
  }
};

/// The size of a ScaleTable.
template <class Table>
inline constexpr int size_of_table = Table::bytes;
/// One that is Absent has none.
template <>
inline constexpr int size_of_table<Absent> = 0;

/// What a Reader is told of the blocks in which a fragment lies.
struct FragmentBlocks {
  const char* entries = nullptr;  ///< The entry of its first row.
  bool past_end = false;          ///< Whether its k is past the factor's, if the table knows that.
};

/// The StageLayout @p Elements, followed by the ScaleTable @p Scales. Models StageLayout.
/// @ingroup stage_layouts
template <class Elements, class Scales>
struct ScaledLayout : Elements {
  using Unscaled = Elements;  ///< The layout of the elements.
  using Table = Scales;       ///< That of their scales.
  /// The size of both.
  static constexpr int bytes = Elements::bytes + round_up(Scales::bytes, 128);

  /// The blocks of the fragment at (@p i, @p p) of @p stage.
  HEDDLE_DEVICE static FragmentBlocks blocks(const char* stage, int i, int p) {
    const char* table = stage + Elements::bytes;
    return {
        table + Scales::offset(i, p),
        Scales::ends && p >= ptx::load_shared<int>(table + Scales::cells * Scales::entry_bytes)};
  }
};

/// The layout @p Elements of a tile of the Factor @p F, with a table for a Decoder to @p W if it is
/// scaled.
template <class F, class W, class Elements>
using WithScales = std::conditional_t<
    is_scaled<F>, ScaledLayout<Elements, ScaleTable<F, W, Elements::mn, Elements::k>>, Elements>;

/// The layout in which readers that widen find an @p MN x @p K tile of the Factor @p F.
template <class F, class W, int MN, int K>
using CodedStage = WithScales<F, W, SwizzledLayout<typename F::Element, true, MN, K>>;

}  // namespace heddle::backends
