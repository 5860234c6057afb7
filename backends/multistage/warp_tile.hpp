/// @file
/// One warp's part of a block's tile.
#pragma once

#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends::multistage {

/// A grid of accumulators, and the fragments that feed it.
///
/// Each fragment of a is used with every fragment of b, which is why large, square warp tiles are
/// fast: they read the least shared memory for each multiplication.
/// @tparam P  the Policies
/// @ingroup multistage
template <class P>
struct WarpTile {
  using Mma = typename P::Mma;                            ///< The instruction.
  static constexpr int rows = P::tile_m / P::warps_m;     ///< Rows of the warp's part.
  static constexpr int columns = P::tile_n / P::warps_n;  ///< Columns of the warp's part.
  static constexpr int steps_m = rows / Mma::m;           ///< Accumulators down it.
  static constexpr int steps_n = columns / Mma::n;        ///< Accumulators across it.

  using Second = typename P::Second;  ///< The SecondProduct.

  /// The factors of one step of k, in registers. A twin's follow the first factor's.
  struct Fragments {
    /// One for each row of accumulators.
    Array<typename Mma::ReaderA::Fragment, Second::lefts * steps_m> a;
    /// One for each column.
    Array<typename Mma::ReaderB::Fragment, Second::rights * steps_n> b;
  };

  int row;     ///< Where the part starts in the block's tile.
  int column;  ///< Where the part starts in the block's tile.
  int layer;   ///< Which of the `warps_k` warps that share this part it is.
  /// The accumulators. The rows of a second plane follow those of the first.
  Array<Array<typename Mma::Accumulator, steps_n>, Second::planes * steps_m> sums{};

  /// The part of warp number @p warp, with zero sums.
  HEDDLE_DEVICE explicit WarpTile(unsigned warp)
      : row(static_cast<int>(warp % P::warps_m) * rows),
        column(static_cast<int>(warp / P::warps_m % P::warps_n) * columns),
        layer(P::warps_k == 1 ? 0 : static_cast<int>(warp / (P::warps_m * P::warps_n))) {}

  /// Reads this warp's step number @p step of the tiles in @p stage.
  HEDDLE_DEVICE Fragments read(const char* stage, int step) const {
    const int k = step * P::warps_k * Mma::k;
    Fragments fragments;
    HEDDLE_UNROLL
    for (int i = 0; i < fragments.a.size; ++i) {
      fragments.a[i] = read<typename Mma::ReaderA, typename P::StageA>(
          stage + i / steps_m * P::StageA::bytes, row, i % steps_m * Mma::m, k);
    }
    HEDDLE_UNROLL
    for (int j = 0; j < fragments.b.size; ++j) {
      fragments.b[j] = read<typename Mma::ReaderB, typename P::StageB>(
          stage + P::a_bytes + j / steps_n * P::StageB::bytes, column, j % steps_n * Mma::n, k);
    }
    return fragments;
  }

  /// Adds the product of @p fragments to @p Plane, and that of any twin to the last plane. Going
  /// back and forth keeps one operand the same from each instruction to the next, which the
  /// hardware then need not read again.
  template <int Plane>
  HEDDLE_DEVICE void multiply(const Fragments& fragments) {
    constexpr int across = Second::rights * steps_n;
    HEDDLE_UNROLL
    for (int i = 0; i < Second::lefts * steps_m; ++i) {
      HEDDLE_UNROLL
      for (int step = 0; step < across; ++step) {
        const int j = i % 2 == 0 ? step : across - 1 - step;
        const int plane = i >= steps_m || j >= steps_n ? Second::planes - 1 : Plane;
        Mma::multiply(sums[plane * steps_m + i % steps_m][j % steps_n], fragments.a[i],
                      fragments.b[j]);
      }
    }
  }

  /// Writes row number @p band of the accumulators into @p staging. Registers cannot be indexed by
  /// a variable, so each row is compared with it.
  template <class Staging>
  HEDDLE_DEVICE void store_band(int band, const Staging& staging) const {
    HEDDLE_UNROLL
    for (int i = 0; i < sums.size; ++i) {
      if (i % steps_m != band) continue;
      HEDDLE_UNROLL
      for (int j = 0; j < steps_n; ++j)
        Mma::store(sums[i][j], staging.at(i / steps_m * Mma::m, j * Mma::n, layer),
                   Staging::stride);
    }
  }

 private:
  // The fragment of one factor's `tile` that is the constants (`mn`, `k`) from the warp's `first`.
  template <class R, class Stage>
  HEDDLE_DEVICE auto read(const char* tile, int first, int mn, int k) const {
    const Move move = Move::by<Stage>(mn, k);
    const int deep = layer * Mma::k;
    if constexpr (requires { typename Stage::Table; }) {
      return R::template read<Stage>(tile + move.bytes, first + move.mn, deep + move.k,
                                     Stage::blocks(tile, first + mn, deep + k));
    } else {
      return R::template read<Stage>(tile + move.bytes, first + move.mn, deep + move.k);
    }
  }
};

}  // namespace heddle::backends::multistage
