/// @file
/// The user's expression with its arguments bound: a tree that is passed to the kernel by value.
///
/// It has no operand names, and its rows and columns are the kernel's. Each node's `evaluate` gives
/// its values, of the expression's one type `C`, at an OutputFragment.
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

/// The product.
struct Sums : Leaf {
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    return nodes::tabulate<C, At>([&](int r, int i) { return detail::convert<C>(at.sums[r][i]); });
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

/// The index of a cell: its column if it changes @p Direction a row, else its row.
template <Along Direction>
struct Position : Leaf {
  static constexpr bool has_position = true;  ///< Its value is an index.
  /// The index of place @p i in run @p r of @p at.
  template <class At>
  HEDDLE_HOST_DEVICE static Index of(const At& at, int r, int i) {
    return Direction == Along::row ? at.column[r] + i : at.row[r];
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
template <class T, class L, int Slot>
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
    if constexpr (At::reads_operands) {
      return at.template vector<C>(Slot, L::along == Along::row);
    } else {
      return nodes::read_cells<C, T, L::along == Along::row, At>(
          start(at.batch), [&](int r, int i) { return Position<L::along>::of(at, r, i); });
    }
  }
};

/// A matrix operand.
template <class T, class L, int Slot>
struct Matrix : Input<Kind::matrix, Slot> {
  static constexpr int matrices = Slot + 1;  ///< One more than its slot.
  /// Whether it has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of = bits_of<T> == Bits && std::is_same_v<L, PlainLines<true>>;
  View<T, L> view;  ///< Where it is.

  /// The values at @p at.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (At::reads_operands) {
      return at.template matrix<C, T>(Slot);
    } else {
      constexpr bool neighbours = L::along == Along::row && L::interleave % At::width == 0;
      return nodes::read_cells<C, T, neighbours, At>(view.matrix(at.batch), [&](int r, int i) {
        return view.offset(at.row[r], at.column[r] + i);
      });
    }
  }
};

/// Argument number @p I of an Apply.
template <std::size_t I, class Node>
struct Argument {
  Node node;  ///< The argument.
};

/// Whether @p F is one of the language's own functions.
template <class F>
inline constexpr bool builtin = requires { F::floating; };

/// The highest of some @p numbers.
constexpr int highest(std::initializer_list<int> numbers) {
  int result = 0;
  for (const int number : numbers) result = most(result, number);
  return result;
}

/// A function of other nodes.
/// @tparam F          one of `functions`
/// @tparam Arguments  an Argument for each node
template <class F, class... Arguments>
struct Apply : Arguments... {
  F function;  ///< The function.

  /// Whether its value depends on a Position.
  static constexpr bool has_position = (decltype(Arguments::node)::has_position || ...);
  /// One more than the highest slot of a matrix in it.
  static constexpr int matrices = highest({0, decltype(Arguments::node)::matrices...});
  /// The same for vectors.
  static constexpr int vectors = highest({0, decltype(Arguments::node)::vectors...});
  /// Whether each of its matrices has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of = (decltype(Arguments::node)::template rows_of<Bits> && ...);
  /// Whether it is a chain of `*` that has a zero scalar. Its other factors are then not read.
  [[nodiscard]] HEDDLE_HOST_DEVICE bool is_zero() const {
    return std::is_base_of_v<functions::Times, F> && (Arguments::node.is_zero() || ...);
  }
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if (is_zero()) return {};
    return combine<C>(at, argument<C>(function, Arguments::node, at)...);
  }

 private:
  template <class C, class G, class Node, class At>
  HEDDLE_HOST_DEVICE static auto argument(const G& /*function*/, const Node& node, const At& at) {
    return node.template evaluate<C>(at);
  }
  // The user's function gets indices as they are, since a float cannot hold a large one.
  template <class C, class G, Along Direction, class At>
  HEDDLE_HOST_DEVICE static auto argument(const functions::Custom<G>& /*function*/,
                                          const Position<Direction>& /*node*/, const At& at) {
    return nodes::tabulate<Index, At>(
        [&](int r, int i) { return Position<Direction>::of(at, r, i); });
  }

  // The user's function may have effects, so it is called for live cells alone.
  template <class C, class At, class... Inputs>
  HEDDLE_HOST_DEVICE Values<C, At> combine([[maybe_unused]] const At& at,
                                           const Inputs&... inputs) const {
    return nodes::tabulate<C, At>([&]([[maybe_unused]] int r, [[maybe_unused]] int i) {
      if (!builtin<F> && !at.live[r]) return C{};
      return call<C, typename At::Where>(inputs[r][i]...);
    });
  }

  HEDDLE_EITHER_SIDE
  template <class C, class Side, class... Inputs>
  HEDDLE_HOST_DEVICE C call(Inputs... inputs) const {
    if constexpr (builtin<F>) {
      return function(inputs...);
    } else {
      return detail::convert<C>(Side::call(function.function, inputs...));
    }
  }
};

/// Calls @p visit with a @p leaf.
HEDDLE_EITHER_SIDE
template <bool OnlyRead, class Visit>
HEDDLE_HOST_DEVICE void for_each_leaf(const auto& leaf, const Visit& visit) {
  visit(leaf);
}

/// Calls @p visit with each leaf under @p node: with @p OnlyRead, each that evaluating it reads.
///
/// This and Apply::evaluate are BLAS's rule that nothing is read beside a zero alpha or beta. To
/// apply it, scalars that came by pointer are read, which the host cannot do for a GPU.
template <bool OnlyRead, class Visit, class F, class... Arguments>
HEDDLE_HOST_DEVICE void for_each_leaf([[maybe_unused]] const Apply<F, Arguments...>& node,
                                      [[maybe_unused]] const Visit& visit) {
  if (OnlyRead && node.is_zero()) return;
  (nodes::for_each_leaf<OnlyRead>(static_cast<const Arguments&>(node).node, visit), ...);
}

/// Whether evaluating @p tree needs the product.
template <class Tree>
HEDDLE_HOST_DEVICE bool needs_product(const Tree& tree) {
  bool needed = false;
  nodes::for_each_leaf<true>(
      tree, [&]<class Node>(const Node& /*leaf*/) { needed |= std::is_same_v<Node, Sums>; });
  return needed;
}

}  // namespace heddle::backends::nodes
