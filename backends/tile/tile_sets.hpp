/// @file
/// The default tiles of each kind of instruction.
///
/// Each is a kernel to compile, so a set has only those that gained most on drawn shapes.
#pragma once

#include <heddle/backends/tile/geometry.hpp>

namespace heddle::backends {

/// A kernel for the problems that large tiles fit badly: too few of them, or too thin.
struct ExtraTile {
  Geometry geometry;     ///< Its tile, warps and stages.
  bool general = false;  ///< Whether it takes factors at any alignment.
};

/// The tiles that are compiled for a description that names none.
struct TileSet {
  Shape direct[4];  ///< For aligned factors, the largest first. Unused places are zero.
  Shape general;    ///< For factors at any alignment.
  /// More, for a description whose clauses leave all choices open. Unused places are zero.
  ExtraTile extra[4]{};
};

/// How many of the wider factor's elements, in the product @p P, fill @p Bytes.
template <class P, int Bytes>
inline constexpr int depth_of = 8 * Bytes / most(bits_of<typename P::A>, bits_of<typename P::B>);

/// Tiles of depth @p K for sums of 4 bytes, in stages that `cp.async` fills. The largest fills half
/// of an SM's registers with sums. The extra ones are for few rows, and to fill the last wave.
template <int K>
struct LargeTiles {
  /// The tiles.
  static constexpr TileSet set{{{128, 256, K}, {128, 128, K}, {64, 64, K}},
                               {128, 128, K / 2},
                               {{{{96, 128, K}, {2, 2, 1}, 3}},
                                {{{64, 128, K}, {2, 2, 1}, 4}},
                                {{{32, 128, K}, {1, 4, 1}, 4}},
                                {{{32, 64, 2 * K}, {1, 2, 2}, 3}}}};
};

/// The same for two stages that are filled through registers. A small tile must be deeper, to keep
/// enough loads under way.
template <int K>
struct HeldTiles {
  /// The tiles.
  static constexpr TileSet set{{{128, 256, K}, {128, 128, K}, {64, 64, 2 * K}},
                               {128, 128, K},
                               {{{{96, 128, K}, {2, 2, 1}, 2}},
                                {{{128, 128, 2 * K}, {2, 4, 1}, 2}},
                                {{{64, 128, K}, {2, 2, 1}, 2}}}};
};

/// Tiles for tf32. The extra ones read floats at any alignment, for small problems and batches.
struct Tf32Tiles {
  /// The tiles.
  static constexpr TileSet set{{{128, 256, 32}, {128, 128, 32}},
                               {128, 128, 16},
                               {{{{64, 64, 32}, {2, 2, 1}, 3}, true},
                                {{{32, 64, 32}, {1, 2, 1}, 3}, true},
                                {{{32, 32, 64}, {1, 1, 4}, 3}, true}}};
};

/// Tiles for 4-byte sums on the ordinary cores. A block of one warp suits a batch of small
/// matrices, and warps that share k suit a small output.
struct FloatTiles {
  /// The tiles.
  static constexpr TileSet set{{{128, 128, 16}, {64, 64, 16}},
                               {64, 64, 16},
                               {{{{64, 128, 16}, {2, 2, 1}, 4}, true},
                                {{{32, 32, 16}, {1, 1, 1}, 3}, true},
                                {{{32, 32, 32}, {1, 1, 4}, 3}, true}}};
};

/// The like for doubles on tensor cores.
struct DoubleTiles {
  /// The tiles.
  static constexpr TileSet set{{{128, 128, 16}, {64, 64, 16}},
                               {64, 64, 16},
                               {{{{32, 32, 16}, {2, 2, 1}, 4}, true},
                                {{{32, 32, 16}, {1, 1, 1}, 3}, true},
                                {{{16, 16, 32}, {1, 1, 2}, 3}, true}}};
};

/// The like for complex doubles, which are always aligned.
struct ComplexDoubleTiles {
  /// The tiles.
  static constexpr TileSet set{{{64, 64, 8}, {32, 32, 8}},
                               {32, 32, 8},
                               {{{{64, 128, 8}, {2, 4, 1}, 4}},
                                {{{16, 16, 16}, {1, 1, 4}, 4}},
                                {{{32, 32, 16}, {2, 2, 1}, 3}},
                                {{{32, 64, 8}, {2, 2, 1}, 4}}}};
};

/// Tiles of depth @p K for sums of 8 bytes, or smaller ones that share registers with loads.
template <int K>
struct MediumTiles {
  static constexpr TileSet set{{{128, 128, K}, {64, 64, K}, {}}, {64, 64, K}};  ///< The tiles.
};

/// The same for a product @p P whose fragments are converted in registers. One tile is shorter
/// along a half factor, for the thin sketches that such products often have. With no half factor
/// the fragments are larger, and that tile is the most that fits.
template <class P, int K>
struct SplitTiles {
  static constexpr bool half_left = std::is_same_v<typename P::A, f16>;   ///< Whether a is f16.
  static constexpr bool half_right = std::is_same_v<typename P::B, f16>;  ///< Whether b is.
  static constexpr Shape thin = Shape{128, 96, K}.transposed(half_left);  ///< The shorter tile.
  static constexpr Shape small{64, 64, K};                                ///< The smallest.
  /// The tiles.
  static constexpr TileSet set = half_left || half_right
                                     ? TileSet{{{128, 128, K}, thin, small}, small}
                                     : TileSet{{thin, small, {}}, small};
};

/// Tiles for a product @p P whose readers widen a factor. The extra one is for a few tokens against
/// many narrow weights. It is so deep that their lines are whole lines of L2, if there is
/// `cp.async` (@p Asynchronous), and so small that four blocks share an SM.
template <class P, bool Asynchronous>
struct WideningTiles {
  /// Whether the weights are on the left.
  static constexpr bool turned = bits_of<typename P::A> < bits_of<typename P::B>;
  /// The depth of the extra one.
  static constexpr int deep =
      (Asynchronous ? 1024 : 512) / least(bits_of<typename P::A>, bits_of<typename P::B>);
  /// The tiles.
  static constexpr TileSet set{
      {{128, 128, Asynchronous ? 64 : 32}, Shape{64, 128, 64}.transposed(turned)},
      {64, 64, 64},
      {{{Shape{16, 64, deep}.transposed(turned), Shape{1, 4, 1}.transposed(turned),
         Asynchronous ? 3 : 2}}}};
};

/// Tiles of depth @p K for sums of 16 bytes, or smaller ones that share registers with loads.
template <int K>
struct SmallTiles {
  static constexpr TileSet set{{{64, 64, K}, {32, 32, K}, {}}, {32, 32, K}};  ///< The tiles.
};

}  // namespace heddle::backends
