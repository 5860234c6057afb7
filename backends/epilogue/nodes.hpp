/// @file
/// The user's expression with its arguments bound: a tree that is passed to the kernel by value.
///
/// It has no operand names, and its rows and columns are the kernel's. Each node's `evaluate` gives
/// its values, of the expression's one type `C`, at an OutputFragment.
#pragma once

#include <heddle/backends/epilogue/folds.hpp>
#include <heddle/backends/epilogue/leaves.hpp>

namespace heddle::backends::nodes {

/// Argument number @p I of an Apply.
template <std::size_t I, class Node>
struct Argument {
  Node node;  ///< The argument.
};

/// Whether @p F is one of the language's own functions.
template <class F>
inline constexpr bool builtin = requires { F::floating; };

/// The function of a node that only holds a list of others.
struct List {};

/// The function of a node that reduces its argument.
/// @tparam Arithmetic  one of `folds`, on the expression's type
/// @tparam Axis        the kind of its output, in the kernel's rows and columns
template <class Arithmetic, Kind Axis>
struct Fold : Arithmetic {
  static constexpr Kind axis = Axis;  ///< What it gives a result for.
  int offset;  ///< The size of a State of each reduction before it that has the same axis.
};

/// Whether @p F is a Fold.
template <class F>
concept IsFold = requires { F::axis; };

/// Whether @p F is a functions::Exact.
template <class F>
inline constexpr bool is_exact = false;
/// Each is one.
template <class F>
inline constexpr bool is_exact<functions::Exact<F>> = true;

/// The highest of some @p numbers.
constexpr int highest(std::initializer_list<int> numbers) {
  int result = 0;
  for (const int number : numbers) result = most(result, number);
  return result;
}

/// A function of other nodes.
/// @tparam F          one of `functions`, a Fold, the Store of an assignment, or List
/// @tparam Arguments  an Argument for each node
template <class F, class... Arguments>
struct Apply : Arguments... {
  F function;  ///< The function.

  /// Whether its value depends on a Position.
  static constexpr bool has_position = (decltype(Arguments::node)::has_position || ...);
  /// Whether a part of it is worked out in 64-bit integers.
  static constexpr bool has_exact = (is_exact<F> || ... || decltype(Arguments::node)::has_exact);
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
  /// The values at @p at. A reduction is evaluated only once its argument has been folded, at one
  /// cell that has the `total`.
  HEDDLE_EITHER_SIDE
  template <class C, class At>
  HEDDLE_HOST_DEVICE Values<C, At> evaluate(const At& at) const {
    if constexpr (IsFold<F>) {
      return {{{detail::convert<C>(F::result(at.total(function)))}}};
    } else {
      if (is_zero()) return {};
      using Operand = std::conditional_t<is_exact<F>, Index, C>;
      return combine<C>(at, argument<Operand>(function, Arguments::node, at)...);
    }
  }

 private:
  template <class C, class G, class Node, class At>
  HEDDLE_HOST_DEVICE static auto argument(const G& /*function*/, const Node& node, const At& at) {
    return node.template evaluate<C>(at);
  }
  // The user's function gets indices as they are, since a float cannot hold a large one.
  template <class C, class G, Along Direction, int Mask, class At>
  HEDDLE_HOST_DEVICE static auto argument(const functions::Custom<G>& /*function*/,
                                          const Position<Direction, Mask>& /*node*/, const At& at) {
    return nodes::tabulate<Index, At>(
        [&](int r, int i) { return Position<Direction, Mask>::of(at, r, i); });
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
      return detail::convert<C>(function(inputs...));
    } else {
      return detail::convert<C>(Side::call(function.function, inputs...));
    }
  }
};

/// Calls @p visit with a @p leaf.
HEDDLE_EITHER_SIDE
template <bool OnlyRead, bool Deep = true, class Visit>
HEDDLE_HOST_DEVICE void for_each_leaf(const auto& leaf, const Visit& visit) {
  visit(leaf);
}

/// Calls @p visit with each leaf under @p node: with @p OnlyRead, each that evaluating it reads.
///
/// This and Apply::evaluate are BLAS's rule that nothing is read beside a zero alpha or beta. To
/// apply it, scalars that came by pointer are read, which the host cannot do for a GPU.
/// @tparam Deep  whether to go into reductions
template <bool OnlyRead, bool Deep = true, class Visit, class F, class... Arguments>
HEDDLE_HOST_DEVICE void for_each_leaf([[maybe_unused]] const Apply<F, Arguments...>& node,
                                      [[maybe_unused]] const Visit& visit) {
  if ((OnlyRead && node.is_zero()) || (!Deep && IsFold<F>)) return;
  (nodes::for_each_leaf<OnlyRead, Deep>(static_cast<const Arguments&>(node).node, visit), ...);
}

/// A leaf has no reductions.
template <class Visit>
HEDDLE_HOST_DEVICE void for_each_fold(const Leaf& /*leaf*/, const Visit& /*visit*/) {}

/// Calls @p visit with the Fold and the argument of each reduction that evaluating @p node needs.
HEDDLE_EITHER_SIDE
template <class Visit, class F, class... Arguments>
HEDDLE_HOST_DEVICE void for_each_fold([[maybe_unused]] const Apply<F, Arguments...>& node,
                                      [[maybe_unused]] const Visit& visit) {
  if constexpr (IsFold<F>) {
    visit(node.function, node.node);
  } else if (!node.is_zero()) {
    (nodes::for_each_fold(static_cast<const Arguments&>(node).node, visit), ...);
  }
}

/// Whether evaluating @p tree needs any of some accumulators.
/// @param planes  a bit for each of those
template <class Tree>
HEDDLE_HOST_DEVICE bool needs_product(const Tree& tree, int planes = 0b11) {
  bool needed = false;
  nodes::for_each_leaf<true>(tree, [&]<class Node>(const Node& /*leaf*/) {
    if constexpr (requires { Node::plane; }) needed |= (planes >> Node::plane & 1) != 0;
  });
  return needed;
}

}  // namespace heddle::backends::nodes
