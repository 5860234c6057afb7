/// @file
/// From an expression of the language to the tree that a kernel evaluates.
#pragma once

#include <heddle/backends/epilogue/unfused.hpp>
#include <heddle/dsl/supported.hpp>

namespace heddle::detail {

namespace nodes = backends::nodes;

/// Where a node stands in its expression.
/// @tparam C     the type in which it is evaluated
/// @tparam Axis  the kind of the expression's output, in the kernel's rows and columns
/// @tparam Mask  the bits of the column that the `partner`s around it change
template <class C, Kind Axis, int Mask = 0>
struct Surroundings {
  using Value = C;                    ///< The type.
  static constexpr Kind axis = Axis;  ///< The kind.
  static constexpr int mask = Mask;   ///< The bits.
};

/// Makes the Epilogue of one call of @p G.
/// @tparam Arguments  gives the leaf of each element-wise operand, and the View of each output
template <class G, class Arguments>
class EpilogueBinder {
  using Is = Anatomy<G>;
  using Value = typename Is::Value;
  static constexpr bool transposed = Is::transposed;

 public:
  /// Prepares to bind to @p arguments.
  explicit EpilogueBinder(const Arguments& arguments) : arguments_(arguments) {}

  /// The Epilogue of @p description. It is not yet known to be `aligned`.
  auto operator()(const G& description) {
    const auto stores =
        list(description, Filtered<typename Is::Assignments, Writes, Constant<true>>{});
    const auto totals =
        list(description, Filtered<typename Is::Assignments, Writes, Constant<false>>{});
    using E = backends::ExpressionEpilogue<Value, decltype(taps(typename Is::Taps{})),
                                           decltype(as_list(stores)), decltype(as_list(totals))>;
    return E{{{stores}, {totals}, {}}, false};
  }

 private:
  // Whether the output of the assignment `A` is a `Matrix`.
  template <class A, class Matrix>
  struct Writes : std::bool_constant<(A::Target::kind == Kind::matrix) == Matrix::value> {};

  template <class... Codes>
  static backends::Taps<Codes::value...> taps(hana::basic_tuple<hana::basic_type<Codes>...> list);
  template <class... Each>
  static backends::AssignmentList<Each...> as_list(const nodes::Apply<nodes::List, Each...>& list);

  template <class F, class... Nodes, std::size_t... I>
  static auto apply_each(std::index_sequence<I...> /*places*/, const F& function,
                         const Nodes&... each) {
    return nodes::Apply<F, nodes::Argument<I, Nodes>...>{{each}..., function};
  }
  template <class F, class... Nodes>
  static auto apply(const F& function, const Nodes&... each) {
    return apply_each(std::index_sequence_for<Nodes...>{}, function, each...);
  }

  template <class... As>
  auto list([[maybe_unused]] const G& description,
            hana::basic_tuple<hana::basic_type<As>...> /*assignments*/) {
    return apply(
        nodes::List{},
        assign(hana::at_c<position_of<typename Is::Assignments, As>>(description.statements))...);
  }

  // An index that goes to an integer output never passes through the expression's type.
  template <class Out, class Right, class Rows>
  auto assign(const Assignment<Out, Right, Rows>& assignment) {
    constexpr Kind axis = Is::template axis<Out::kind>;
    using C = std::conditional_t<locates<Right> && whole<Right>, Index, Value>;
    const auto view = arguments_.template output<Out>();
    return apply(backends::Store<std::remove_const_t<decltype(view)>, C, axis>{view},
                 bind<Surroundings<C, axis>>(assignment.expression));
  }

  // Each node as a kernel evaluates it.
  template <class At, class A, class B, bool Xor, class Own>
  static auto bind(const Matmul<A, B, Xor, Own>& /*node*/) {
    constexpr bool first = std::is_same_v<Matmul<A, B, Xor, Own>, typename Is::FirstProduct>;
    if constexpr (!first && Is::planes == 1) {
      return nodes::Added{};
    } else {
      constexpr int plane = first ? 0 : 1;
      return nodes::Sums<position_of<typename Is::Taps, Constant<2 * At::mask + plane>>, plane>{};
    }
  }
  template <class At, Along Direction>
  static nodes::Position<LinesOf<Lines<Direction, 0>, transposed>::along, At::mask> bind(
      const IndexOf<Direction>& /*node*/) {
    return {};
  }
  template <class At, class T>
  static nodes::Constant<typename At::Value> bind(const Literal<T>& node) {
    return {{}, detail::convert<typename At::Value>(node.value)};
  }
  template <class At, Kind K, class Word, class T, class L>
  auto bind(const Operand<K, Word, T, L>& /*node*/) {
    return arguments_.template input<Operand<K, Word, T, L>, At::mask>();
  }
  template <class At, class F, class... Nodes>
  auto bind(const Call<F, Nodes...>& node) {
    return bind_call<At>(node, std::index_sequence_for<Nodes...>{});
  }

  template <class At, class F, class... Nodes, std::size_t... I>
  auto bind_call(const Call<F, Nodes...>& node, std::index_sequence<I...> /*places*/) {
    if constexpr (Crosses<F>) {
      using Across = Surroundings<typename At::Value, At::axis, (At::mask ^ F::mask)>;
      return bind<Across>(hana::at_c<0>(node.arguments));
    } else if constexpr (Reduces<F>) {
      using Fold = nodes::Fold<typename F::template On<Value>, At::axis>;
      int& used = state_bytes_[static_cast<int>(At::axis)];
      return apply(Fold{{}, std::exchange(used, used + int{sizeof(typename Fold::State)})},
                   bind<Surroundings<Value, At::axis>>(hana::at_c<0>(node.arguments)));
    } else if constexpr (requires { F::exacting; } && (whole<Nodes> && ...)) {
      return apply(functions::Exact<F>{},
                   bind<Surroundings<Index, At::axis, At::mask>>(hana::at_c<I>(node.arguments))...);
    } else if constexpr (Schedule<G>::template has<keys::Invariant> && !Schedule<G>::on_host) {
      // The CPU has one way to store, and so one compiled copy of the expression.
      return apply(functions::unfused(node.function), bind<At>(hana::at_c<I>(node.arguments))...);
    } else {
      return apply(node.function, bind<At>(hana::at_c<I>(node.arguments))...);
    }
  }

  const Arguments& arguments_;
  int state_bytes_[4] = {};  // For each Kind of output, of the reductions that have been bound.
};

}  // namespace heddle::detail
