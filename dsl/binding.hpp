/// @file
/// Puts a call's arguments into its expression, which makes the Job that a backend runs.
#pragma once

#include <heddle/backends/epilogue/unfused.hpp>
#include <heddle/core/checks.hpp>
#include <heddle/dsl/argument_rules.hpp>

namespace heddle::detail {

namespace nodes = backends::nodes;

/// One call of the description @p G, with an argument for each operand.
template <class G, class Inputs = typename Parts<G>::Inputs>
class BoundCall;

/// The call of a description whose element-wise operands are @p Inputs.
template <class G, class... Inputs>
class BoundCall<G, hana::basic_tuple<hana::basic_type<Inputs>...>> {
  using Is = Anatomy<G>;
  using Value = typename Is::Value;
  static constexpr bool transposed = Is::transposed;
  static constexpr int count = 3 + sizeof...(Inputs);

  template <class Op>
  struct Kept {
    Unpacked<typename Op::Element> value;
  };
  struct Values : Kept<Inputs>... {};

  // The output and the factors come first among the uses.
  template <class Op>
  static constexpr int place_of = 3 + position_of<Types<Inputs...>, Op>;

  // An operand's number among those of its kind, of which the two kinds of vector make one.
  template <class Op>
  static constexpr Kind kind_of = Op::kind == Kind::per_column ? Kind::per_row : Op::kind;
  template <class Op, class Other>
  struct SameKind : std::bool_constant<kind_of<Op> == kind_of<Other>> {};
  template <class Op>
  static constexpr int slot_of = position_of<Filtered<Types<Inputs...>, SameKind, Op>, Op>;

  template <class Op, class... Arguments>
  static Use use_of(Role role, const Arguments&... arguments) {
    using T = typename Op::Element;
    using L = typename Op::Layout;
    return {Op::name,
            Op::kind,
            role,
            bits_of<T>,
            alignof(T),
            L::along,
            L::interleave,
            detail::argument_for<Op>(arguments...).binding,
            role == Role::output,
            false,
            {}};
  }

  // The View of use number `place`, as the kernel sees it.
  template <class V>
  [[nodiscard]] V view(int place) const {
    const Binding& binding = uses_[place].binding;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only the output's is written through.
    char* data = uses_[place].live ? static_cast<char*>(const_cast<void*>(binding.data)) : nullptr;
    return {data, binding.ld, binding.batch_stride, binding.table,
            uses_[place].aligned || !uses_[place].live};
  }

  // Marks the operand that a leaf of the bound expression reads.
  template <class Leaf>
  void mark_live() {
    if constexpr (std::is_same_v<Leaf, nodes::Sums>) uses_[1].live = uses_[2].live = true;
    if constexpr (requires { Leaf::slot; }) {
      ((uses_[place_of<Inputs>].live |=
        kind_of<Inputs> == Leaf::kind && slot_of<Inputs> == Leaf::slot),
       ...);
    }
  }

  // Each node as a kernel evaluates it.
  template <class A, class B, bool Xor>
  static nodes::Sums bind(const Matmul<A, B, Xor>& /*node*/) {
    return {};
  }
  template <Along Direction>
  static nodes::Position<LinesOf<Lines<Direction, 0>, transposed>::along> bind(
      const IndexOf<Direction>& /*node*/) {
    return {};
  }
  template <class T>
  static nodes::Constant<Value> bind(const Literal<T>& node) {
    return {{}, detail::convert<Value>(node.value)};
  }
  template <Kind K, class Word, class T, class L>
  [[nodiscard]] auto bind(const Operand<K, Word, T, L>& /*node*/) const {
    using Op = Operand<K, Word, T, L>;
    if constexpr (K == Kind::scalar) {
      const Use& use = uses_[place_of<Op>];
      // One that came by pointer is taken to be 1 until it is live, so the host never reads it.
      return nodes::Scalar<T, slot_of<Op>>{
          {},
          use.binding.by_value ? values_.Kept<Op>::value : detail::convert<T>(1.0F),
          static_cast<const T*>(use.live ? use.binding.data : nullptr)};
    } else {
      using Layout = LinesOf<L, transposed>;
      using Input = std::conditional_t<K == Kind::matrix, nodes::Matrix<T, Layout, slot_of<Op>>,
                                       nodes::Vector<T, Layout, slot_of<Op>>>;
      return Input{{}, view<backends::View<T, Layout>>(place_of<Op>)};
    }
  }
  template <class F, class... Arguments>
  [[nodiscard]] auto bind(const Call<F, Arguments...>& node) const {
    return bind_call(node, std::index_sequence_for<Arguments...>{});
  }
  template <class F, class... Arguments, std::size_t... I>
  [[nodiscard]] auto bind_call(const Call<F, Arguments...>& node,
                               std::index_sequence<I...> /*places*/) const {
    return nodes::Apply<decltype(as_run(node.function)),
                        nodes::Argument<I, decltype(bind(hana::at_c<I>(node.arguments)))>...>{
        {bind(hana::at_c<I>(node.arguments))}..., as_run(node.function)};
  }
  // The CPU has one way to store, and so one compiled copy of the expression.
  template <class F>
  static auto as_run(const F& function) {
    if constexpr (Schedule<G>::template has<keys::Invariant> && !Schedule<G>::on_host) {
      return backends::functions::unfused(function);
    } else {
      return function;
    }
  }

  const G& description_;
  Problem problem_;
  Use uses_[std::size_t{count}];
  Values values_;

 public:
  /// Binds @p arguments, which keep the ArgumentRules.
  template <class... Arguments>
  BoundCall(const G& description, const Problem& problem, const Arguments&... arguments)
      : description_(description),
        problem_(problem),
        uses_{use_of<typename Is::Output>(Role::output, arguments...),
              use_of<typename Is::A>(Role::left, arguments...),
              use_of<typename Is::B>(Role::right, arguments...),
              use_of<Inputs>(Role::element_wise, arguments...)...},
        values_{{detail::argument_for<Inputs>(arguments...).value}...} {
    nodes::for_each_leaf<true>(
        bind(description.assignment.expression),
        [this]<class Leaf>(const Leaf& /*leaf*/) { this->template mark_live<Leaf>(); });
  }

  /// Checks the arguments against the problem and the @p workspace, and fills in their defaults.
  Status check(const WorkspaceOption& workspace) {
    constexpr bool on_gpu = !Schedule<G>::on_host;
    const auto start =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(workspace.data) % (2 * too_many));
    return detail::check_uses(
        problem_, uses_, count, on_gpu && Schedule<G>::template has<keys::Aligned>,
        {start, on_gpu && workspace.data != nullptr ? workspace.bytes : 0, {}, {}});
  }

  /// Whether the checked call has nothing to write.
  [[nodiscard]] bool empty() const { return !uses_[0].live; }

  /// The checked call as a backend takes it.
  [[nodiscard]] auto job() const {
    using Out = backends::View<typename Is::Output::Element,
                               LinesOf<typename Is::Output::Layout, transposed>>;
    const auto tree = bind(description_.assignment.expression);
    using E = backends::ExpressionEpilogue<Out, Value, std::remove_const_t<decltype(tree)>>;
    // An operand that runs down columns is read one element at a time, whatever its alignment.
    bool aligned = uses_[0].aligned;
    nodes::for_each_leaf<false>(tree, [&](const auto& leaf) {
      if constexpr (requires { leaf.view; })
        aligned &= leaf.view.aligned || decltype(leaf.view)::Layout::along == Along::column;
    });
    using Job = backends::Job<typename Is::Product, E>;
    return Job{view<decltype(Job::a)>(transposed ? 2 : 1),
               view<decltype(Job::b)>(transposed ? 1 : 2),
               E{tree, {view<Out>(0)}, aligned},
               {transposed ? problem_.n : problem_.m, transposed ? problem_.m : problem_.n,
                uses_[1].live ? Index{problem_.k} : 0, problem_.batch}};
  }
};

}  // namespace heddle::detail
