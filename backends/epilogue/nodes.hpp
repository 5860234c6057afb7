/// @file
/// The user's expression with its arguments bound: a tree that is passed to the kernel by value.
///
/// It has no operand names, and its rows and columns are the kernel's. Each node's `evaluate` gives
/// its values, of the expression's one type `C`, at some OutputFragment.
#pragma once

#include <heddle/backends/epilogue/functions.hpp>
#include <heddle/backends/epilogue/output_fragment.hpp>

/// The nodes of a bound expression.
namespace heddle::backends::nodes {

/// A node's values at the cells @p At.
template <class C, class At>
using Values = Array<Array<C, At::width>, At::runs>;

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
  static constexpr bool has_functor = false;   ///< Whether it calls the user's code.
  static constexpr bool has_position = false;  ///< Whether its value depends on a Position.
  static constexpr int matrices = 0;  ///< One more than the highest slot of a matrix in it.
  static constexpr int vectors = 0;   ///< The same for vectors.
  /// Whether each of its matrices has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of = true;
  /// Whether it is a zero scalar, or a chain of `*` that has one.
  [[nodiscard]] HEDDLE_HOST_DEVICE static bool is_zero() { return false; }
  /// Whether evaluating it needs the product.
  [[nodiscard]] HEDDLE_HOST_DEVICE static bool needs_product() { return false; }
  /// Whether it may be read 16 bytes at a time.
  [[nodiscard]] static bool aligned() { return true; }
  /// A bit for the slot of each matrix that evaluating it reads.
  [[nodiscard]] HEDDLE_HOST_DEVICE static unsigned live_matrices() { return 0; }
  /// Calls a function with the View and the slot of each matrix in it.
  template <class F>
  static void for_each_matrix(const F& /*visit*/) {}
  /// Calls a function with each Vector that evaluating it reads.
  template <class F>
  HEDDLE_DEVICE static void for_each_vector(const F& /*visit*/) {}
};

/// The product.
struct Sums : Leaf {
  /// It does.
  [[nodiscard]] HEDDLE_HOST_DEVICE static bool needs_product() { return true; }
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    return tabulate<C, At>([&](int r, int i) { return convert<C>(at.sums[r][i]); });
  }
};

/// A literal, already in the expression's type.
template <class T>
struct Constant : Leaf {
  T value;  ///< The literal.
  /// The values at some cells.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& /*at*/) const {
    return tabulate<C, At>([&](int, int) { return value; });
  }
};

/// A `scalar` operand.
template <class T>
struct Scalar : Leaf {
  T value;           ///< Its value, if it came by value.
  const T* pointer;  ///< Otherwise, where it is.

  /// Its value now.
  [[nodiscard]] HEDDLE_HOST_DEVICE Common<T> get() const {
    return widen(pointer != nullptr ? *pointer : value);
  }
  /// Whether it is zero, of either sign.
  [[nodiscard]] HEDDLE_HOST_DEVICE bool is_zero() const { return get() == Common<T>{}; }
  /// The values at some cells.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& /*at*/) const {
    const C scalar = convert<C>(get());
    return tabulate<C, At>([&](int, int) { return scalar; });
  }
};

/// The index of a cell: its column if it changes @p Direction a row, else its row.
template <Along Direction>
struct Position : Leaf {
  static constexpr bool has_position = true;  ///< It is one.
  /// The index of place @p i in run @p r of @p at.
  template <class At>
  HEDDLE_HOST_DEVICE static Index of(const At& at, int r, int i) {
    return Direction == Along::row ? at.column[r] + i : at.row[r];
  }
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    return tabulate<C, At>([&](int r, int i) { return convert<C>(of(at, r, i)); });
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
      values[r] = read_run<Side, C, T, At::width>(base, offset(r, 0));
    return values;
  } else {
    return tabulate<C, At>(
        [&](int r, int i) { return read_run<Side, C, T, 1>(base, offset(r, i))[0]; });
  }
}

/// A vector operand, which is one line in the layout @p L and serves as every line.
/// @tparam Slot  its number among the expression's different vectors
template <class T, class L, int Slot>
struct Vector : Leaf {
  static constexpr int vectors = Slot + 1;  ///< One more than its slot.
  View<T, L> view;                          ///< Where it is.

  /// Whether it may be read 16 bytes at a time. One that runs down columns never is.
  [[nodiscard]] bool aligned() const { return L::along == Along::column || view.aligned; }
  /// Where the vector of matrix number @p batch starts.
  [[nodiscard]] HEDDLE_HOST_DEVICE const char* start(Index batch) const {
    return view.data + bytes_of<T>(batch * view.batch_stride);
  }
  /// Calls @p visit with it.
  template <class F>
  HEDDLE_DEVICE void for_each_vector(const F& visit) const {
    visit(*this);
  }
  /// The values at @p at.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (At::reads_operands) {
      return at.template vector<C>(Slot, L::along == Along::row);
    } else {
      return read_cells<C, T, L::along == Along::row, At>(
          start(at.batch), [&](int r, int i) { return Position<L::along>::of(at, r, i); });
    }
  }
};

/// A matrix operand.
/// @tparam Slot  its number among the expression's different matrices
template <class T, class L, int Slot>
struct Matrix : Leaf {
  static constexpr int matrices = Slot + 1;  ///< One more than its slot.
  /// Whether it has plain rows of elements of @p Bits.
  template <int Bits>
  static constexpr bool rows_of = bits_of<T> == Bits && std::is_same_v<L, PlainLines<true>>;
  View<T, L> view;  ///< Where it is.

  /// Whether it may be read 16 bytes at a time. One that runs down columns never is.
  [[nodiscard]] bool aligned() const { return L::along == Along::column || view.aligned; }
  /// The bit of its slot.
  [[nodiscard]] HEDDLE_HOST_DEVICE static unsigned live_matrices() { return 1U << Slot % 32; }
  /// Calls @p visit with its View and its slot.
  template <class F>
  void for_each_matrix(const F& visit) const {
    visit(view, Slot);
  }
  /// The values at @p at.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (At::reads_operands) {
      return at.template matrix<C, T>(Slot);
    } else {
      return read_cells < C, T, L::along == Along::row && L::interleave % At::width == 0,
             At > (view.matrix(at.batch),
                   [&](int r, int i) { return view.offset(at.row[r], at.column[r] + i); });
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

  /// Whether it calls the user's code.
  static constexpr bool has_functor =
      (!builtin<F> || ... || decltype(Arguments::node)::has_functor);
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
    return std::is_same_v<F, functions::Times> && (Arguments::node.is_zero() || ...);
  }
  /// Whether evaluating it needs the product.
  [[nodiscard]] HEDDLE_HOST_DEVICE bool needs_product() const {
    return (Arguments::node.needs_product() || ...) && !is_zero();
  }
  /// Whether it may be read 16 bytes at a time.
  [[nodiscard]] bool aligned() const { return (Arguments::node.aligned() && ...); }
  /// A bit for the slot of each matrix that evaluating it reads.
  [[nodiscard]] HEDDLE_HOST_DEVICE unsigned live_matrices() const {
    return is_zero() ? 0 : (Arguments::node.live_matrices() | ... | 0);
  }
  /// Calls @p visit with the View and the slot of each matrix in it.
  template <class Visit>
  void for_each_matrix([[maybe_unused]] const Visit& visit) const {
    (Arguments::node.for_each_matrix(visit), ...);
  }
  /// Calls @p visit with each Vector that evaluating it reads.
  template <class Visit>
  HEDDLE_DEVICE void for_each_vector([[maybe_unused]] const Visit& visit) const {
    if (vectors > 0 && !is_zero()) (Arguments::node.for_each_vector(visit), ...);
  }
  /// The values at @p at.
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if (is_zero()) return {};
    return combine<C, At>(argument<C>(function, Arguments::node, at)...);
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
    return tabulate<Index, At>([&](int r, int i) { return Position<Direction>::of(at, r, i); });
  }

  template <class C, class At, class... Inputs>
  HEDDLE_HOST_DEVICE Values<C, At> combine(const Inputs&... inputs) const {
    return tabulate<C, At>([&]([[maybe_unused]] int r, [[maybe_unused]] int i) {
      return call<C, typename At::Where>(inputs[r][i]...);
    });
  }

  HEDDLE_EITHER_SIDE
  template <class C, class Side, class... Inputs>
  HEDDLE_HOST_DEVICE C call(Inputs... inputs) const {
    if constexpr (builtin<F>) {
      return function(inputs...);
    } else {
      return convert<C>(Side::call(function.function, inputs...));
    }
  }
};

}  // namespace heddle::backends::nodes
