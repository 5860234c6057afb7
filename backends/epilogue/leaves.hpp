/// @file
/// The leaves of a bound expression: products, numbers, indices and operands.
#pragma once

#include <heddle/backends/epilogue/functions.hpp>
#include <heddle/backends/epilogue/output_fragment.hpp>
#include <heddle/core/use.hpp>

/// The nodes of a bound expression.
namespace heddle::backends::nodes {

/// The Values that @p value_of gives for each run and each place in it.
HEDDLE_EITHER_SIDE
template <class C, class At, class F>
HEDDLE_HOST_DEVICE Values<C, At> tabulate(F value_of) {
  Values<C, At> values;
  HEDDLE_UNROLL
  for (int r = 0; r < At::runs; ++r) {
    HEDDLE_UNROLL
    for (int i = 0; i < At::width; ++i) values[r][i] = value_of(r, i);
  }
  return values;
}

/// The answers that most leaves give.
struct Leaf {
  static constexpr bool has_position = false;  ///< Whether its value depends on a Position.
  static constexpr bool has_exact =
      false;                          ///< Whether a part of it is worked out in 64-bit integers.
  static constexpr int matrices = 0;  ///< One more than the highest slot of a matrix in it.
  static constexpr int vectors = 0;   ///< The same for vectors.
  /// Whether each of its matrices has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of = true;
  /// Whether it is a zero scalar, or a chain of `*` that has one.
  [[nodiscard]] HEDDLE_HOST_DEVICE static bool is_zero() { return false; }
};

/// What any operand is.
/// @tparam Slot  its number among the expression's different operands of kind @p K. The two kinds
///               of vector count together, as `Kind::per_row`
template <Kind K, int Slot>
struct Input : Leaf {
  static constexpr Kind kind = K;    ///< Its kind.
  static constexpr int slot = Slot;  ///< Its number.
};

/// A leaf that is an operand of kind @p K.
template <class Node, Kind K>
concept InputOf = Node::kind == K;

/// A product.
/// @tparam Number  the number of its Tap
/// @tparam Plane   that Tap's accumulator
template <int Number = 0, int Plane = 0>
struct Sums : Leaf {
  static constexpr int plane = Plane;  ///< Its accumulator.
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    return nodes::tabulate<C, At>(
        [&](int r, int i) { return detail::convert<C>(at.sums[Number][r][i]); });
  }
};

/// A second product that has been added to the first already, in their one accumulator.
struct Added : Leaf {
  /// Negative zeros, which are the only numbers that a compiler may leave out of a sum.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& /*at*/) const {
    return nodes::tabulate<C, At>([](int, int) { return functions::Negate{}(C{}); });
  }
};

/// A literal, already in the expression's type.
template <class T>
struct Constant : Leaf {
  T value;  ///< The literal.
  /// The values at some cells.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& /*at*/) const {
    return nodes::tabulate<C, At>([&](int, int) { return value; });
  }
};

/// A `scalar` operand.
template <class T, int Slot>
struct Scalar : Input<Kind::scalar, Slot> {
  T value;           ///< Its value, if it came by value.
  const T* pointer;  ///< Otherwise, where it is.

  /// Its value now.
  [[nodiscard]] HEDDLE_HOST_DEVICE Common<T> get() const {
    return detail::widen(pointer != nullptr ? *pointer : value);
  }
  /// Whether it is zero, of either sign.
  [[nodiscard]] HEDDLE_HOST_DEVICE bool is_zero() const { return get() == Common<T>{}; }
  /// The values at some cells.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& /*at*/) const {
    const C scalar = detail::convert<C>(get());
    return nodes::tabulate<C, At>([&](int, int) { return scalar; });
  }
};

/// The old value of a `scalar` output, of which each matrix of a batch has its own.
template <class T, class L, int Slot>
struct OldScalar : Input<Kind::scalar, Slot> {
  View<T, L> view;  ///< Where it is.
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    const C old = backends::read_run<typename At::Where, C, T, 1>(view.matrix(at.batch), 0)[0];
    return nodes::tabulate<C, At>([&](int, int) { return old; });
  }
};

/// The index of a cell: its column if it changes @p Direction a row, else its row.
/// @tparam Mask  here and in other leaves, the bits by which `partner` changes the column
template <Along Direction, int Mask = 0>
struct Position : Leaf {
  static constexpr bool has_position = true;  ///< Its value is an index.
  /// The index of place @p i in run @p r of @p at.
  template <class At>
  HEDDLE_HOST_DEVICE static Index of(const At& at, int r, int i) {
    return Direction == Along::row ? (at.column[r] + i) ^ Mask : at.row[r];
  }
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    return nodes::tabulate<C, At>([&](int r, int i) { return detail::convert<C>(of(at, r, i)); });
  }
};

/// The elements of @p T at the cells @p at, whose offsets from @p base are given by @p offset.
/// @tparam Runs  whether the cells of a run are neighbours in memory
template <class C, class T, bool Runs, class At, class Offset>
HEDDLE_HOST_DEVICE Values<C, At> read_cells(const char* base, Offset offset) {
  using Side = typename At::Where;
  if constexpr (Runs) {
    Values<C, At> values;
    HEDDLE_UNROLL
    for (int r = 0; r < At::runs; ++r)
      values[r] = backends::read_run<Side, C, T, At::width>(base, offset(r, 0));
    return values;
  } else {
    return nodes::tabulate<C, At>(
        [&](int r, int i) { return backends::read_run<Side, C, T, 1>(base, offset(r, i))[0]; });
  }
}

/// A vector operand, which is one line in the layout @p L and serves as every line.
template <class T, class L, int Slot, int Mask = 0>
struct Vector : Input<Kind::per_row, Slot> {
  static constexpr int vectors = Slot + 1;  ///< One more than its slot.
  View<T, L> view;                          ///< Where it is.

  /// Where the vector of matrix number @p batch starts.
  [[nodiscard]] HEDDLE_HOST_DEVICE const char* start(Index batch) const {
    return view.data + bytes_of<T>(batch * view.batch_stride);
  }
  /// The values at @p at.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (At::holds_vectors) {
      return at.template vector<C, T>(Slot, L::along == Along::row, Mask);
    } else {
      return nodes::read_cells < C, T, L::along == Along::row && Mask % At::width == 0,
             At > (start(at.batch),
                   [&](int r, int i) { return Position<L::along, Mask>::of(at, r, i); });
    }
  }
};

/// A matrix operand.
template <class T, class L, int Slot, int Mask = 0>
struct Matrix : Input<Kind::matrix, Slot> {
  static constexpr int matrices = Slot + 1;  ///< One more than its slot.
  /// Whether it has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of =
      bits_of<T> == Bits && std::is_same_v<L, PlainLines<true>> && Mask == 0;
  View<T, L> view;  ///< Where it is.

  /// The values at @p at.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (requires { at.inputs; }) {
      return at.template matrix<C, T>(Slot);
    } else {
      constexpr bool neighbours =
          L::along == Along::row && L::interleave % At::width == 0 && Mask % At::width == 0;
      return nodes::read_cells<C, T, neighbours, At>(view.matrix(at.batch), [&](int r, int i) {
        return view.offset(at.row[r], (at.column[r] + i) ^ Mask);
      });
    }
  }
};

}  // namespace heddle::backends::nodes
