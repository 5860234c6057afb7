/// @file
/// The expression's cells, in the order in which wgmma leaves its sums.
///
/// Of every 8 columns of a warp's 16 rows, a lane has a pair in row lane / 4, and a pair 8 rows
/// further down.
#pragma once

#include <heddle/backends/epilogue/block_folds.hpp>

namespace heddle::backends::pipeline {

/// The values of the expression's vectors in a warp's rows of a tile of @p Width columns.
///
/// They are loaded together, while the tile's last k-tile runs. Each lane holds its own two rows'
/// values, or two in every 64 columns', which it passes to the lanes that need them.
/// @tparam Exchanged  whether the tile is of the output's transpose
/// @ingroup pipeline
template <class E, int Width, bool Exchanged>
class HeldVectors {
  using Value = typename E::Value;
  // A float would round a large integer, so for exact comparisons its bits are held instead.
  template <class T>
  using Held = std::conditional_t<Integer<T> && E::Expression::has_exact, std::int32_t, Value>;
  // A Value's bytes, with what is held at their start.
  static constexpr int value_bytes = sizeof(Value);
  template <class T>
  using Bits = Array<Held<T>, value_bytes / int{sizeof(Held<T>)}>;

 public:
  /// Starts to load the values at @p part.
  HEDDLE_DEVICE void load(const E& epilogue, const Tile<int>& part) {
    values_ = {};
    if (part.rows == 0 || part.columns == 0) return;
    nodes::for_each_leaf<true>(epilogue.tree, [&]<class Node>(const Node& vector) {
      if constexpr (nodes::InputOf<Node, Kind::per_row>) {
        using V = decltype(vector.view);
        constexpr bool across = (V::Layout::along == Along::row) != Exchanged;
        const int lane = ptx::lane_index();
        const char* start = vector.start(part.batch);
        HEDDLE_UNROLL
        for (int i = 0; i < (across ? per_lane : 2); ++i) {
          const int at = across
                             ? part.column + least(i / 2 * 64 + 2 * lane + i % 2, part.columns - 1)
                             : part.row + least(8 * i + (lane >> 2), part.rows - 1);
          using T = typename V::Element;
          Bits<T> held{};
          held[0] = backends::read_run<OnDevice, Held<T>, T, 1>(start, at)[0];
          values_[Node::slot][i] = detail::bit_cast<Value>(held);
        }
      }
    });
  }

  /// The value of vector @p slot in this lane's upper (0) or lower (1) row @p half.
  [[nodiscard]] HEDDLE_DEVICE Value in_row(int slot, int half) const { return values_[slot][half]; }

  /// Its value in the first (0) or second (1) @p column of this lane's pair in @p block of 8, with
  /// the bits of @p mask changed in the column's number.
  [[nodiscard]] HEDDLE_DEVICE Value in_column(int slot, int block, int column, int mask) const {
    block ^= mask / 8;
    return backends::from_lane(values_[slot][block / 8 * 2 + (column ^ mask % 2)],
                               block % 8 * 4 + ((ptx::lane_index() ^ mask / 2) & 3));
  }

  /// Either of those, from a vector of @p T, as a @p C.
  template <class C, class T>
  HEDDLE_DEVICE static C as(Value value) {
    return detail::convert<C>(detail::bit_cast<Bits<T>>(value)[0]);
  }

 private:
  static constexpr int per_lane = 2 * ceil_div(Width, 64);
  Array<Array<Value, per_lane>, most(E::Expression::vectors, 1)> values_;
};

/// How many blocks of 8 columns the Policies @p P evaluate together.
template <class P>
inline constexpr int blocks_at_once = P::tile_n % 32 == 0 ? 4 : 2;

/// A lane's cells in a few blocks of 8 columns. Each block has four runs of one cell: the upper
/// pair, and then the lower.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup pipeline
template <class P, class E>
struct LaneCells : FragmentFor<E, typename P::Mma::Sum, 4 * blocks_at_once<P>, 1> {
  using Vectors = HeldVectors<E, P::tile_n, P::exchanged>;  ///< Where it finds vectors.
  static constexpr bool holds_vectors = true;               ///< It has them at hand.
  static constexpr int blocks = blocks_at_once<P>;          ///< Its blocks.

  const Vectors& vectors;  ///< The vectors.
  int first;               ///< Its first block.

  /// The cells from @p first_block on of the @p part of a tile that has the sums @p words.
  /// @param clamps  whether those that are not live must repeat the place of one that is
  template <int Words>
  HEDDLE_DEVICE LaneCells(const Array<std::uint32_t, Words>& words, int first_block,
                          const Tile<int>& part, const Vectors& held, bool clamps)
      : vectors(held), first(first_block) {
    this->batch = part.batch;
    HEDDLE_UNROLL
    for (int r = 0; r < this->runs; ++r) {
      const int i = row_of(r);
      const int j = column_of(r);
      this->live[r] = i < part.rows && j < part.columns;
      (P::exchanged ? this->column : this->row)[r] =
          part.row + (clamps ? least(i, part.rows - 1) : i);
      (P::exchanged ? this->row : this->column)[r] =
          part.column + (clamps ? least(j, part.columns - 1) : j);
      HEDDLE_UNROLL
      for (int t = 0; t < E::Taps::count; ++t) {
        // A partner is in the same pair, in another lane of the same four, or in another block.
        const Tap tap = E::Taps::at(t);
        const int block = tap.plane * P::tile_n / 8 + (block_of(r) ^ tap.mask / 8);
        const auto sum = P::Mma::pair(words, block, r / 2 % 2)[(r ^ tap.mask) % 2];
        const int lanes = tap.mask / 2 % 4;
        this->sums[t][r][0] = lanes == 0 ? sum : ptx::shuffle(sum, ptx::lane_index() ^ lanes);
      }
    }
  }

  /// The block of run number @p r.
  [[nodiscard]] HEDDLE_DEVICE int block_of(int r) const { return first + r / 4; }
  /// Its row in the warp's part.
  HEDDLE_DEVICE static int row_of(int r) { return (ptx::lane_index() >> 2) + r / 2 % 2 * 8; }
  /// Its column.
  [[nodiscard]] HEDDLE_DEVICE int column_of(int r) const {
    return (ptx::lane_index() & 3) * 2 + 8 * block_of(r) + r % 2;
  }

  /// The values of the vector of @p T in @p slot, which runs @p along_rows or down columns.
  template <class C, class T>
  [[nodiscard]] HEDDLE_DEVICE Values<C, LaneCells> vector(int slot, bool along_rows,
                                                          int mask) const {
    const bool across = along_rows != P::exchanged;
    Values<C, LaneCells> values;
    HEDDLE_UNROLL
    for (int r = 0; r < this->runs; ++r) {
      const int half = r / 2 % 2;
      values[r][0] = across && half == 1
                         ? values[r - 2][0]
                         : Vectors::template as<C, T>(
                               across ? vectors.in_column(slot, block_of(r), r % 2, mask)
                                      : vectors.in_row(slot, half));
    }
    return values;
  }
};

}  // namespace heddle::backends::pipeline
