/// @file
/// From complete sums, through the user's expressions, to sinks.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>
#include <heddle/backends/epilogue/sinks.hpp>
#include <heddle/core/types.hpp>

#include <concepts>

namespace heddle::backends {

/// An OutputFragment that has all the sums which the Epilogue @p E wants.
template <class E, class Sum, int Runs, int Width, class Side = OnDevice>
using FragmentFor = OutputFragment<Side, Sum, Runs, Width, E::Taps::count>;

/// The smallest OutputFragment of the Epilogue @p E.
template <class E>
using OneCell = FragmentFor<E, typename E::Value, 1, 1>;

/// Turns complete sums into values, and hands them to a Sink: each output's own, or another that a
/// kernel puts in front of that. ExpressionEpilogue explains each member.
/// @ingroup concepts
template <class E>
concept Epilogue = requires(const E epilogue, const OneCell<E>& at) {
  typename E::Element;
  { E::outputs } -> std::convertible_to<int>;
  { E::reduces } -> std::convertible_to<bool>;
  { epilogue.tree } -> std::convertible_to<typename E::Expression>;
  { epilogue.aligned } -> std::convertible_to<bool>;
  epilogue.emit(at);
};

/// A list of @p Assignments, each a nodes::Argument that applies a Store to an expression.
template <class... Assignments>
struct AssignmentList {
  using Tree = nodes::Apply<nodes::List, Assignments...>;  ///< The list as a node.
  static constexpr int count = sizeof...(Assignments);     ///< Its length.

  /// The Store of the assignment @p A.
  template <class A>
  using StoreOf = decltype(decltype(A::node)::function);
  /// The first output's elements.
  using Element = Front<Types<typename StoreOf<Assignments>::Element..., float>>;
  /// Whether any output is of a packed type.
  static constexpr bool packed = (Packed<typename StoreOf<Assignments>::Element> || ...);
  /// Whether an index picks the rows of any.
  static constexpr bool scatters = (HasIndex<StoreOf<Assignments>> || ...);
  /// Whether all outputs, and all matrices that they read, have plain rows of one width.
  static constexpr bool uniform =
      ((std::is_same_v<typename StoreOf<Assignments>::Layout, PlainLines<true>> &&
        bits_of<typename StoreOf<Assignments>::Element> == bits_of<Element>) &&
       ...) &&
      Tree::template rows_of<bits_of<Element>>;
  /// Whether any output is of the kind @p K, or of the @p Other.
  template <Kind K, Kind Other = K>
  static constexpr bool has =
      ((StoreOf<Assignments>::kind == K || StoreOf<Assignments>::kind == Other) || ...);

  /// Calls @p visit with the number and the Store of each assignment in @p list.
  HEDDLE_EITHER_SIDE
  template <class Visit>
  HEDDLE_HOST_DEVICE static void for_each([[maybe_unused]] const Tree& list,
                                          [[maybe_unused]] const Visit& visit) {
    [[maybe_unused]] int number = 0;
    (visit(number++, static_cast<const Assignments&>(list).node.function), ...);
  }

  /// Evaluates the assignments of the kind @p K at @p at, and calls @p take with the number, the
  /// Store and the values of each. Everything is read before that, so outputs may be inputs too.
  template <Kind K, class At, class Take>
  HEDDLE_HOST_DEVICE static void evaluate(const Tree& list, [[maybe_unused]] const At& at,
                                          const Take& take) {
    deliver<K>(list, take, values_of<K>(static_cast<const Assignments&>(list).node, at)...);
  }

 private:
  template <Kind K, class Node, class At>
  HEDDLE_HOST_DEVICE static auto values_of(const Node& assignment, [[maybe_unused]] const At& at) {
    using Out = decltype(assignment.function);
    if constexpr (Out::kind == K) {
      return assignment.node.template evaluate<typename Out::Value>(at);
    } else {
      return Absent{};
    }
  }

  template <Kind K, class Take, class... Each>
  HEDDLE_HOST_DEVICE static void deliver([[maybe_unused]] const Tree& list,
                                         [[maybe_unused]] const Take& take, const Each&... values) {
    [[maybe_unused]] int number = 0;
    (deliver_one<K>(take, number++, static_cast<const Assignments&>(list).node.function, values),
     ...);
  }

  HEDDLE_EITHER_SIDE
  template <Kind K, class Take, class Out, class Each>
  HEDDLE_HOST_DEVICE static void deliver_one([[maybe_unused]] const Take& take,
                                             [[maybe_unused]] int number, const Out& out,
                                             [[maybe_unused]] const Each& values) {
    if constexpr (Out::kind == K) take(number, out, values);
  }
};

/// The one evaluator of every backend. Models Epilogue.
/// @tparam C          the type in which expressions are evaluated
/// @tparam TapList    the Taps of all of them
/// @tparam StoreList  the AssignmentList of the matrix outputs, which a kernel writes as it goes
/// @tparam TotalList  that of the vector and scalar outputs, which a later pass writes
/// @ingroup epilogue
template <class C, class TapList, class StoreList, class TotalList>
struct ExpressionEpilogue {
  using Value = C;                                    ///< The expressions' type.
  using Taps = TapList;                               ///< The sums that they want.
  using Stores = StoreList;                           ///< The assignments to matrices.
  using Totals = TotalList;                           ///< The others.
  using Element = typename Stores::Element;           ///< The first matrix output's type.
  static constexpr int outputs = Stores::count;       ///< The matrix outputs.
  static constexpr bool reduces = Totals::count > 0;  ///< Whether there are reductions.
  /// The matrices that the matrix outputs' expressions read.
  static constexpr int inputs = Stores::Tree::matrices;
  /// All assignments, as one tree.
  using Expression = nodes::Apply<nodes::List, nodes::Argument<0, typename Stores::Tree>,
                                  nodes::Argument<1, typename Totals::Tree>>;

  Expression tree;  ///< All assignments.
  bool aligned;     ///< Whether all that runs along rows takes 16-byte accesses.

  /// The assignments to matrices.
  [[nodiscard]] HEDDLE_HOST_DEVICE const typename Stores::Tree& stores() const {
    return static_cast<const nodes::Argument<0, typename Stores::Tree>&>(tree).node;
  }
  /// The assignments that hold reductions.
  [[nodiscard]] HEDDLE_HOST_DEVICE const typename Totals::Tree& totals() const {
    return static_cast<const nodes::Argument<1, typename Totals::Tree>&>(tree).node;
  }

  /// Evaluates the matrix outputs at @p at, and stores them.
  template <class At>
  HEDDLE_HOST_DEVICE void emit(const At& at) const {
    Stores::template evaluate<Kind::matrix>(
        stores(), at, [&](int, const auto& out, const auto& values) { out.take(at, values); });
  }
};

}  // namespace heddle::backends
