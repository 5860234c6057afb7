/// @file
/// From complete sums, through the user's expression, to a sink.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>
#include <heddle/backends/epilogue/sinks.hpp>

#include <concepts>

namespace heddle::backends {

/// The smallest OutputFragment of the Epilogue @p E.
template <class E>
using OneCell = OutputFragment<OnDevice, typename E::Value, 1, 1>;

/// Turns complete sums into values, and hands them to a Sink: its own `out`, or another that a
/// kernel puts in front of that.
/// @ingroup concepts
template <class E>
concept Epilogue = requires(const E epilogue, const OneCell<E>& at) {
  typename E::Element;
  typename E::Layout;
  { epilogue.tree } -> std::convertible_to<typename E::Expression>;
  { epilogue.aligned } -> std::convertible_to<bool>;
  epilogue.emit(at, epilogue.out);
};

/// The one evaluator of every backend. Models Epilogue.
/// @tparam Out   the output's View, which is contiguous along rows
/// @tparam C     the type in which the expression is evaluated
/// @tparam Tree  the expression, made of `nodes`
/// @ingroup epilogue
template <class Out, class C, class Tree>
struct ExpressionEpilogue {
  using Element = typename Out::Element;  ///< The output's type.
  using Layout = typename Out::Layout;    ///< The output's layout.
  using Value = C;                        ///< The expression's type.
  using Expression = Tree;                ///< The expression.

  Tree tree;       ///< The expression.
  Store<Out> out;  ///< The output.
  bool aligned;    ///< Whether the output and all that the expression reads take 16-byte accesses.

  /// Evaluates the expression at @p at, and hands the values to @p sink. Everything is read before
  /// that, so the output may be one of the inputs.
  HEDDLE_EITHER_SIDE
  template <class At, Sink<C, At> S>
  HEDDLE_HOST_DEVICE void emit(const At& at, S&& sink) const {
    sink.take(at, tree.template evaluate<C>(at));
  }
};

}  // namespace heddle::backends
