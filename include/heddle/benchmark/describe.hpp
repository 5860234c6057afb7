/// @file
/// Makes a Contender of a description. Nothing after this depends on its type.
#pragma once

#include <heddle/benchmark/expression.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/heddle.hpp>

namespace heddle::detail::bench {

/// The Type that stands for @p T.
template <class T>
inline constexpr auto type_of =
    static_cast<Type>(position_of<Types<f16, bf16, e4m3, e5m2, float, double, c32, c64, std::int8_t,
                                        std::uint8_t, std::int32_t, s4, u4, b1>,
                                  T>);

/// What the harness needs to know about the operand @p Op, which is @p element_wise or not.
template <class Op>
Parameter parameter_of(bool element_wise) {
  constexpr int group = Op::Layout::interleave;
  // The lines that are woven together cross those that are cut into pieces.
  constexpr bool column_major = (Op::Layout::along == Along::column) != (group > 0);
  return {Op::name,
          type_of<typename Op::Element>,
          {column_major, most(group, 1)},
          Op::kind == Kind::matrix || Op::kind == Kind::per_row,
          Op::kind == Kind::matrix || Op::kind == Kind::per_column,
          element_wise};
}

/// The operand @p Op, bound to @p tensor.
template <class Op>
auto bound_to(const Tensor& tensor) {
  using T = typename Op::Element;
  auto* const data = static_cast<std::conditional_t<Packed<T>, std::uint8_t, T>*>(tensor.data);
  if constexpr (Op::kind == Kind::matrix) {
    const auto table = reinterpret_cast<decltype(&data)>(tensor.table);
    return table != nullptr ? Op{}(heddle::pointer_array(table), tensor.ld)
                            : Op{}(data, tensor.ld, tensor.batch_stride);
  } else {
    return Op{}(data);
  }
}

/// The harness's view of the description @p G.
template <class G, class Operands = typename Anatomy<G>::Operands,
          class Inputs = typename Parts<G>::Inputs>
struct Subject;

/// The view of a description with the operands @p Ops, of which @p Inputs are element-wise.
template <class G, class... Ops, class... Inputs>
struct Subject<G, hana::basic_tuple<hana::basic_type<Ops>...>,
               hana::basic_tuple<hana::basic_type<Inputs>...>> {
  /// The position of @p Op among the parameters.
  template <class Op>
  static constexpr std::size_t position = position_of<Types<Ops...>, Op>;

  /// What @p g computes.
  static Signature signature(const G& g) {
    using Is = Anatomy<G>;
    const auto expression = g.assignment.expression;
    Signature result{{bench::parameter_of<Ops>(OneOf<Ops, Inputs...>)...},
                     position<typename Is::Output>,
                     {position<typename Is::A>, Is::FactorA::conjugate},
                     {position<typename Is::B>, Is::FactorB::conjugate},
                     type_of<typename Is::Sum>,
                     Schedule<G>::precision == backends::Precision::tf32,
                     Is::xor_bits,
                     {}};
    if constexpr (!IsMatmul<std::remove_const_t<decltype(expression)>>::value) {
      result.expression = [=](const Point& point) { return Evaluator<G>(point)(expression); };
    }
    return result;
  }

  /// Calls @p function with the arguments for `run` that @p call holds.
  template <class Function>
  static auto with_arguments(const Call& call, std::size_t workspace_bytes, Function function) {
    return function(bench::bound_to<Ops>(call.operands[position<Ops>])...,
                    heddle::stream(call.stream),
                    heddle::workspace(call.workspace, workspace_bytes));
  }
};

/// The Contender that runs @p g on @p problem, with the workspace that it asks for or with none.
/// @tparam Explains  whether to compile `explain` too, for its plan
/// @tparam Unit      keeps apart translation units that are built for different architectures
template <bool Explains = true, class G, class Unit = ThisUnit>
Contender contender_of(const G& g, const Problem& problem, bool with_workspace = true) {
  Contender contender{
      "heddle", {}, heddle::workspace_bytes(g, problem), {}};  // It rejects an illegal g.
  if constexpr (supported_v<G>) {
    if (!with_workspace) contender.workspace_bytes = 0;
    const std::size_t bytes = contender.workspace_bytes;
    contender.signature = Subject<G>::signature(g);
    contender.variants = {
        {"", [=](const Call& call) {
           bench::require(Subject<G>::with_arguments(
               call, bytes, [&](auto... all) { return heddle::run(g, problem, all...); }));
         }}};
    if constexpr (Explains) {
      contender.plan = [=](const Call& call) {
        return Subject<G>::with_arguments(
            call, bytes, [&](auto... all) { return heddle::explain(g, problem, all...); });
      };
    }
  }
  return contender;
}

/// Rejects a description that would read the GPU's memory from the CPU.
template <class G>
constexpr void require_gpu_backend() {
  if constexpr (supported_v<G>) {
    static_assert(!Schedule<G>::on_host,
                  "heddle: benchmarks keep their operands on the GPU: remove the `host` clause");
  }
}

}  // namespace heddle::detail::bench
