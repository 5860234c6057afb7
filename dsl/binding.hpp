/// @file
/// Checks a call's arguments, and makes of them the Job that a backend runs.
#pragma once

#include <heddle/core/checks.hpp>
#include <heddle/dsl/argument_rules.hpp>
#include <heddle/dsl/bound_expression.hpp>
#include <heddle/dsl/literal_zeros.hpp>

namespace heddle::detail {

/// One call of the description @p G, with an argument for each operand.
template <class G, class Outputs = typename Parts<G>::Outputs,
          class Inputs = typename Parts<G>::Inputs>
class BoundCall;

/// The call of a description with the @p Outputs, whose element-wise operands are @p Inputs.
template <class G, class... Outputs, class... Inputs>
class BoundCall<G, hana::basic_tuple<hana::basic_type<Outputs>...>,
                hana::basic_tuple<hana::basic_type<Inputs>...>> {
  using Is = Anatomy<G>;
  using Second = typename Is::Untransposed::Second;
  static constexpr bool transposed = Is::transposed;
  // Among the uses, the outputs come first, then the factors in the order of `most_factors`.
  // If any has scales, each then has a place for its scales and one for its zeros. The ends of
  // groups come last.
  static constexpr int outputs = sizeof...(Outputs);
  static constexpr int factors = Is::two ? 4 : 2;
  static constexpr int first_input = outputs + factors * (Is::scaled ? 3 : 1);
  static constexpr bool grouped = Is::groups != Grouping::none;
  static constexpr int count = first_input + sizeof...(Inputs) + (grouped ? 1 : 0);

  template <class Op>
  struct Kept {
    Unpacked<typename Op::Element> value;
  };
  struct Values : Kept<Inputs>... {};

  template <class Op>
  static constexpr int place_of = first_input + position_of<Types<Inputs...>, Op>;

  // An operand's number among those of its kind, of which the two kinds of vector make one.
  template <class Op>
  static constexpr Kind kind_of = Op::kind == Kind::per_column ? Kind::per_row : Op::kind;
  template <class Op, class Other>
  struct SameKind : std::bool_constant<kind_of<Op> == kind_of<Other>> {};
  template <class Op>
  static constexpr int slot_of = position_of<Filtered<Types<Inputs...>, SameKind, Op>, Op>;

 public:
  /// Binds @p arguments, which keep the ArgumentRules.
  template <class... Arguments>
  BoundCall(const G& description, const Problem& problem, const Arguments&... arguments)
      : description_(description),
        problem_(problem),
        zeros_(description),
        values_{{detail::argument_for<Inputs>(arguments...).value}...} {
    Use* next = uses_;
    ((*next++ = use_of<Outputs>(Role::output, arguments...)), ...);
    add_factors<typename Is::First>(next, arguments...);
    if constexpr (Is::two) add_factors<typename Is::Last>(next + 2, arguments...);
    ((uses_[place_of<Inputs>] = use_of<Inputs>(Role::element_wise, arguments...)), ...);
    if constexpr (grouped) {
      Use& ends = uses_[count - 1] = use_of<typename Is::GroupEnds>(Role::ends, arguments...);
      ends.live = true;
      ends.in_totals = Is::reduces;
    }
    const auto all = epilogue();
    nodes::for_each_leaf<true>(
        all.tree, [this]<class Leaf>(const Leaf& /*leaf*/) { this->template mark_live<Leaf>(); });
    nodes::for_each_leaf<true, false>(all.totals(), [this]<class Leaf>(const Leaf& /*leaf*/) {
      this->template for_use_of<Leaf>([](Use& use) { use.in_totals = true; });
    });
    (pick_rows<typename Is::template PickerOf<Outputs>>(position_of<Types<Outputs...>, Outputs>),
     ...);
    pick_rows<typename Is::First::Left::Picker>(outputs);
    if constexpr (Is::two) pick_rows<typename Is::Last::Left::Picker>(outputs + 2);
    if constexpr (Is::scaled) {
      add_blocks<typename Is::First::Left>(0, arguments...);
      add_blocks<typename Is::First::Right>(1, arguments...);
      if constexpr (Is::two) add_blocks<typename Is::Last::Left>(2, arguments...);
      if constexpr (Is::two) add_blocks<typename Is::Last::Right>(3, arguments...);
    }
  }

  /// Checks the arguments against the problem and the @p workspace, and fills in their defaults.
  Status check(const WorkspaceOption& workspace) {
    if constexpr (Is::scaled) {
      if (!zeros_.status().ok()) return zeros_.status();
    }
    constexpr bool on_gpu = !Schedule<G>::on_host;
    const auto start =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(workspace.data) % (2 * too_many));
    const bool used = (on_gpu || Is::reduces) && workspace.data != nullptr;
    return detail::check_uses(problem_, uses_, count,
                              {on_gpu && Schedule<G>::template has<keys::Aligned>,
                               Is::reach,
                               Is::finds_index,
                               {start, used ? workspace.bytes : 0, {}, {}}});
  }

  /// Whether the checked call has nothing to write.
  [[nodiscard]] bool empty() const {
    bool writes = false;
    for (int i = 0; i < outputs; ++i) writes |= uses_[i].live;
    return !writes;
  }

  /// The checked call as a backend takes it.
  [[nodiscard]] auto job() const {
    auto bound = epilogue();
    // What runs down columns is read and written one element at a time, whatever its alignment.
    const auto takes_chunks = [&]<class V>(const V& view) {
      bound.aligned &= view.aligned || V::Layout::along == Along::column;
    };
    bound.aligned = true;
    decltype(bound)::Stores::for_each(bound.stores(),
                                      [&](int /*number*/, const auto& out) { takes_chunks(out); });
    nodes::for_each_leaf<false>(bound.tree, [&](const auto& leaf) {
      if constexpr (requires { leaf.view; }) takes_chunks(leaf.view);
    });

    const Index second_k = Second::in_turn ? depth_of(2) : -1;
    const Index k =
        Second::in_turn ? depth_of(0) + second_k : most(depth_of(0), depth_of(Is::two ? 2 : 0));
    backends::Job<typename Is::Product, decltype(bound)> job{
        {}, bound, Is::oriented(problem_, k), second_k, {}};
    set_factor<typename Is::First::Left::Picker>(job.factors.a, 0);
    set_factor<void>(job.factors.b, 1);
    set_factor<typename Is::Last::Left::Picker>(job.factors.a2, 2);
    set_factor<void>(job.factors.b2, 3);
    if constexpr (grouped) {
      const Index total = Is::groups == Grouping::rows
                              ? Index{problem_.m}
                              : most(depth_of(0), depth_of(Is::two ? 2 : 0));
      job.ends = {static_cast<const std::int32_t*>(uses_[count - 1].binding.data),
                  static_cast<int>(least(total, INT32_MAX))};
    }
    return job;
  }

  /// The View of the output @p Op.
  template <class Op>
  [[nodiscard]] auto output() const {
    using Rows = typename Is::template PickerOf<Op>;
    using F = backends::Factor<typename Op::Element, LinesOf<typename Op::Layout, transposed>,
                               false, !std::is_void_v<Rows>>;
    return view<backends::FactorView<F>, Rows>(position_of<Types<Outputs...>, Op>);
  }

  /// The leaf that reads the operand @p Op, in the column that @p Mask leads to.
  template <class Op, int Mask>
  [[nodiscard]] auto input() const {
    using T = typename Op::Element;
    using Layout = LinesOf<typename Op::Layout, transposed>;
    constexpr int slot = slot_of<Op>;
    if constexpr (Op::kind == Kind::scalar && !OneOf<Op, Outputs...>) {
      const Use& use = uses_[place_of<Op>];
      // One that came by pointer is taken to be 1 until it is live, so the host never reads it.
      return nodes::Scalar<T, slot>{
          {},
          use.binding.by_value ? values_.Kept<Op>::value : detail::convert<T>(1.0F),
          static_cast<const T*>(use.live ? use.binding.data : nullptr)};
    } else {
      using Leaf = std::conditional_t<
          Op::kind == Kind::matrix, nodes::Matrix<T, Layout, slot, Mask>,
          std::conditional_t<Op::kind == Kind::scalar, nodes::OldScalar<T, Layout, slot>,
                             nodes::Vector<T, Layout, slot, Mask>>>;
      return Leaf{{}, view<backends::View<T, Layout>>(place_of<Op>)};
    }
  }

 private:
  template <class Op, class... Arguments>
  static Use use_of(Role role, const Arguments&... arguments) {
    using T = typename Op::Element;
    using L = typename Op::Layout;
    Use use{Op::name,   Op::kind, role,          bits_of<T>,
            alignof(T), L::along, L::interleave, detail::argument_for<Op>(arguments...).binding};
    use.live = role == Role::output;
    use.result = Op::kind != Kind::matrix && OneOf<Op, Outputs...>;
    use.in_totals = use.live && use.result;
    use.read_across = Op::kind == Kind::matrix && Is::template read_across<Op>;
    const bool has_rows =
        role != Role::right && (Op::kind == Kind::matrix || Op::kind == Kind::per_row);
    use.single = role != Role::ends &&
                 (Is::groups == Grouping::rows ? has_rows
                                               : Is::groups == Grouping::depth &&
                                                     (role == Role::left || role == Role::right));
    return use;
  }

  // Says that the operand `Rows`, unless it is void, picks the rows of use number `place`.
  template <class Rows>
  void pick_rows([[maybe_unused]] int place) {
    if constexpr (!std::is_void_v<Rows>) {
      uses_[place].indexed = true;
      uses_[place_of<Rows>].live |= uses_[place].live;
    }
  }

  // Sets the two `uses` of the product that has the parts `M`.
  template <class M, class... Arguments>
  void add_factors(Use* uses, const Arguments&... arguments) const {
    uses[0] = use_of<typename M::Left::Matrix>(Role::left, arguments...);
    uses[1] = use_of<typename M::Right::Matrix>(Role::right, arguments...);
    uses[0].transposed = M::Left::transposed;
    uses[1].transposed = M::Right::transposed;
    uses[0].depth = uses[1].depth = problem_.k;
    if constexpr (!std::is_void_v<typename M::Length>) {
      uses[0].depth = uses[1].depth = detail::argument_for<typename M::Length>(arguments...).value;
      uses[0].depth_name = uses[1].depth_name = M::Length::name;
    }
  }

  // The place among the uses of the scales of factor number `i`. That of its zeros is the next.
  static constexpr int blocks_of(int i) { return outputs + factors + 2 * i; }

  // Sets the uses of the scales and the zeros of factor number `i`, which is the Side `S`.
  template <class S, class... Arguments>
  void add_blocks(int i, const Arguments&... arguments) {
    uses_[blocks_of(i)] = beside<typename S::Scale>(uses_[outputs + i], arguments...);
    uses_[blocks_of(i) + 1] = beside<typename S::Zero>(uses_[outputs + i], arguments...);
  }

  // The use of the Side `S` in the blocks of a `factor`. If it is no operand, nothing is read.
  template <class S, class... Arguments>
  static Use beside(const Use& factor, [[maybe_unused]] const Arguments&... arguments) {
    Use use{"", Kind::scalar, factor.role, 8, 1, Along::row, 0, {}};
    if constexpr (HasOperand<S>::value) {
      use = use_of<typename S::Matrix>(factor.role, arguments...);
      use.transposed = S::transposed;
      use.block_rows = S::Matrix::Layout::block_rows;
      use.block_columns = S::Matrix::Layout::block_columns;
      use.live = factor.live;
    }
    use.depth = factor.depth;
    use.depth_name = factor.depth_name;
    return use;
  }

  // The depth of the product whose left factor is number `i`, or 0 if it is not used. A
  // left factor that is gathered may have no rows, so the right one is asked.
  [[nodiscard]] Index depth_of(int i) const {
    return uses_[outputs + i + 1].live ? uses_[outputs + i].depth : 0;
  }

  // The View of use number `place`, as the kernel sees it, with the index `Rows`.
  template <class V, class Rows = void>
  [[nodiscard]] V view(int place) const {
    const Use& use = uses_[place];
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only outputs' are written through.
    char* data = use.live ? static_cast<char*>(const_cast<void*>(use.binding.data)) : nullptr;
    const backends::View<typename V::Element, typename V::Layout> plain{
        data, use.binding.ld, use.binding.batch_stride, use.binding.table && use.live,
        use.aligned || !use.live};
    if constexpr (std::is_void_v<Rows>) {
      return plain;
    } else {
      const Binding& index = uses_[place_of<Rows>].binding;
      return {
          plain,
          {static_cast<const std::int32_t*>(index.data), index.batch_stride, use.binding.count}};
    }
  }

  // Sets the kernel's factor number `i`. A factor that two products share is read for either.
  template <class Rows, class V>
  void set_factor([[maybe_unused]] V& factor, [[maybe_unused]] int i) const {
    if constexpr (!std::is_same_v<V, Absent>) {
      const int place = outputs + (i ^ (transposed ? 1 : 0));
      const bool shared = Is::two && !((place - outputs) % 2 == 0 ? Is::own_left : Is::own_right);
      const int read = shared && !uses_[place].live ? place + 2 : place;
      if constexpr (backends::HasBlocks<V>) {
        factor = {view<typename V::Unscaled, Rows>(read), {}};
        auto& [scales, zeros] = factor.blocks;
        scales = view<decltype(scales)>(blocks_of(read - outputs));
        if constexpr (std::is_same_v<decltype(zeros), float>) {
          zeros = zeros_[place - outputs];
        } else if constexpr (!std::is_same_v<decltype(zeros), Absent>) {
          zeros = view<decltype(zeros)>(blocks_of(read - outputs) + 1);
        }
      } else {
        factor = view<V, Rows>(read);
      }
    }
  }

  // Calls `visit` with the Use of the operand that a leaf of the bound expression reads.
  template <class Leaf, class Visit>
  void for_use_of([[maybe_unused]] Visit visit) {
    if constexpr (requires { Leaf::slot; }) {
      ((kind_of<Inputs> == Leaf::kind && slot_of<Inputs> == Leaf::slot
            ? visit(uses_[place_of<Inputs>])
            : void()),
       ...);
    }
  }

  template <class Leaf>
  void mark_live() {
    if constexpr (requires { Leaf::plane; }) {
      for (int i = outputs; i < outputs + factors; ++i)
        uses_[i].live |= Is::planes == 1 || (i - outputs) / 2 == Leaf::plane;
    }
    for_use_of<Leaf>([](Use& use) { use.live = true; });
  }

  [[nodiscard]] auto epilogue() const { return EpilogueBinder<G, BoundCall>(*this)(description_); }

  const G& description_;
  Problem problem_;
  LiteralZeros<G> zeros_;
  Values values_;
  Use uses_[std::size_t{count}];
};

}  // namespace heddle::detail
