/// @file
/// Makes a Contender of a description. Nothing after this depends on its type.
#pragma once

#include <heddle/benchmark/contender.hpp>
#include <heddle/benchmark/expression.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/benchmark/options.hpp>
#include <heddle/heddle.hpp>

namespace heddle::detail::bench {

/// What the harness needs to know about the type of the operand @p Op.
template <class Op>
Parameter parameter_of() {
  constexpr int group = Op::Layout::interleave;
  // The lines that are woven together cross those that are cut into pieces.
  constexpr bool column_major = (Op::Layout::along == Along::column) != (group > 0);
  return {Op::name,
          type_of<typename Op::Element>,
          {column_major, most(group, 1)},
          Op::kind == Kind::matrix || Op::kind == Kind::per_row,
          Op::kind == Kind::matrix || Op::kind == Kind::per_column};
}

/// The operand @p Op, bound to @p tensor.
/// @tparam Picked  whether an index picks its rows
template <class Op, bool Picked = false>
auto bound_to(const Tensor& tensor) {
  using T = typename Op::Element;
  auto* const data = static_cast<std::conditional_t<Packed<T>, std::uint8_t, T>*>(tensor.data);
  if constexpr (Op::kind == Kind::matrix) {
    const auto table = reinterpret_cast<decltype(&data)>(tensor.table);
    const auto with = [&](auto... rows) {
      return table != nullptr
                 ? Op{}(heddle::pointer_array(table), tensor.ld, rows...)
                 : Op{}(data, tensor.ld, tensor.single ? 0 : tensor.batch_stride, rows...);
    };
    if constexpr (Picked) {
      return with(heddle::rows(tensor.rows));
    } else {
      return with();
    }
  } else {
    return Op{}(data);
  }
}

/// The value that @p options give the depth called @p name. Throws if they give none.
inline Index depth_in(const BenchmarkOptions& options, const std::string& name) {
  for (const DepthValue& depth : options.depths) {
    if (depth.name != nullptr && depth.name == name && depth.value >= 1) return depth.value;
  }
  throw std::runtime_error(text({"the depth `", name, "` needs a value of at least 1 in the ",
                                 "options, as in {.depths = {{\"", name, "\", 16}}}"}));
}

/// The harness's view of the description @p G.
template <class G, class Operands = Joined<typename Anatomy<G>::Operands, typename Parts<G>::Ends>,
          class Depths = typename Parts<G>::Depths>
class Subject;

/// The view of a description with the operands @p Ops, of which any groups' ends are the last, and
/// the depths @p Depths.
template <class G, class... Ops, class... Depths>
class Subject<G, hana::basic_tuple<hana::basic_type<Ops>...>,
              hana::basic_tuple<hana::basic_type<Depths>...>> {
 public:
  /// What @p g computes, with the depths of @p options.
  static Signature signature(const G& g, const BenchmarkOptions& options = {}) {
    Signature result{{bench::parameter_of<Ops>()...},
                     {},
                     {},
                     type_of<typename Anatomy<G>::Sum>,
                     Schedule<G>::precision == backends::Precision::tf32};
    result.groups = Is::groups;
    result.parameters.back().holds_ends = Is::groups != Grouping::none;
    ((result.parameters[position<Ops>].picks_rows = among<Ops, typename Is::Pickers>), ...);
    hana::unpack(typename Parts<G>::Products{},
                 [&](auto... each) { result.products = {product(each, options)...}; });
    hana::unpack(g.statements, [&](const auto&... each) {
      result.outputs = {output(each)...};
      (find_zeros(each.expression, result), ...);
    });
    hana::unpack(typename Parts<G>::Nodes{}, [&](auto... each) { (note(each, result), ...); });
    return result;
  }

  /// Calls @p function with the arguments for `run` that @p call holds.
  template <class Function>
  static auto with_arguments(const Call& call, std::size_t workspace_bytes, Function function) {
    return function(bench::bound_to<Ops, is_picked<Ops>()>(call.operands[position<Ops>])...,
                    Depths{}(call.products[user_of<Depths>].depth)..., heddle::stream(call.stream),
                    heddle::workspace(call.workspace, workspace_bytes));
  }

 private:
  using Is = Anatomy<G>;

  template <class Op>
  static constexpr std::size_t position = position_of<Types<Ops...>, Op>;

  // The position of the index `Rows`, or -1 if that is void.
  template <class Rows>
  static constexpr int picker() {
    if constexpr (std::is_void_v<Rows>) {
      return -1;
    } else {
      return position<Rows>;
    }
  }

  template <class Op, class S>
  static constexpr bool gathers =
      std::is_same_v<Op, typename S::Matrix> && !std::is_void_v<typename S::Picker>;

  template <class Op>
  static constexpr bool is_picked() {
    if constexpr (among<Op, typename Is::Outputs>) {
      return !std::is_void_v<typename Is::template PickerOf<Op>>;
    } else {
      return gathers<Op, typename Is::First::Left> || gathers<Op, typename Is::Last::Left>;
    }
  }

  template <class P, class D>
  struct HasDepth : std::false_type {};
  template <class L, class R, bool Xor, class D>
  struct HasDepth<Matmul<L, R, Xor, D>, D> : std::true_type {};

  // The position of a product that has the depth D.
  template <class D, class Products = typename Parts<G>::Products>
  static constexpr std::size_t user_of = position_of<Products, Found<Products, void, HasDepth, D>>;

  // The scales or the zeros in the Side `S`, which may be void or a literal.
  template <class S>
  static constexpr Blocks blocks() {
    if constexpr (HasOperand<S>::value) {
      constexpr int rows = S::Matrix::Layout::block_rows;
      constexpr int columns = S::Matrix::Layout::block_columns;
      return {position<typename S::Matrix>, S::transposed, S::transposed ? columns : rows,
              S::transposed ? rows : columns};
    } else {
      return {};
    }
  }

  template <class F, class S = detail::Side<F>>
  static constexpr Side side{position<typename S::Matrix>,
                             S::conjugate,
                             S::transposed,
                             picker<typename S::Picker>(),
                             blocks<typename S::Scale>(),
                             blocks<typename S::Zero>()};

  template <class L, class R, bool Xor, class D>
  static Product product(hana::basic_type<Matmul<L, R, Xor, D>> /*product*/,
                         [[maybe_unused]] const BenchmarkOptions& options) {
    Product result{side<L>, side<R>, Xor};
    if constexpr (IsDepth<D>::value) result.depth = bench::depth_in(options, D::name);
    return result;
  }

  // Copies the literal zeros of the products in `node`. They are data, and not part of its type.
  template <class N>
  static void find_zeros([[maybe_unused]] const N& node, [[maybe_unused]] Signature& signature) {
    if constexpr (IsMatmul<N>::value) {
      Product& own = signature.products[position_of<typename Parts<G>::Products, N>];
      own.a.zero = node.zeros[0];
      own.b.zero = node.zeros[1];
    } else if constexpr (Is::scaled && requires { node.arguments; }) {
      hana::unpack(node.arguments,
                   [&](const auto&... each) { (find_zeros(each, signature), ...); });
    }
  }

  template <class Out, class Right, class Rows>
  static Output output([[maybe_unused]] const Assignment<Out, Right, Rows>& statement) {
    Output result{position<Out>};
    if constexpr (!std::is_same_v<Right, Front<typename Parts<G>::Products>>)
      result = Evaluator<G>::output(position<Out>, statement.expression);
    result.picker = picker<Rows>();
    return result;
  }

  // Notes what a node asks of the operands, and of the places that are sampled.
  template <class N>
  static void note(hana::basic_type<N> /*node*/, [[maybe_unused]] Signature& signature) {
    if constexpr (IsOperand<N>::value) signature.parameters[position<N>].element_wise = true;
  }
  template <int Distance, class N>
  static void note(hana::basic_type<detail::Call<functions::Partner<Distance>, N>> /*node*/,
                   Signature& signature) {
    signature.partners |= Distance;
  }
  template <Comparison F, class X, class Y>
  static void note(hana::basic_type<detail::Call<F, X, Y>> /*node*/,
                   [[maybe_unused]] Signature& signature) {
    using Op = std::conditional_t<IsOperand<X>::value, X, Y>;
    if constexpr (IsOperand<Op>::value) {
      Parameter& parameter = signature.parameters[position<Op>];
      if (parameter.type != Type::s32) return;
      parameter.holds_columns |= OneOf<IndexOf<Along::row>, X, Y>;
      parameter.holds_rows |= OneOf<IndexOf<Along::column>, X, Y>;
    }
  }
};

/// The Contender that runs @p g on @p problem, with the workspace that it asks for or with none.
/// Throws if @p options lack one of its depths.
/// @tparam Explains  whether to compile `explain` too, for its plan
/// @tparam Unit      keeps apart translation units that are built for different architectures
template <bool Explains = true, class G, class Unit = ThisUnit>
Contender contender_of(const G& g, const Problem& problem, const BenchmarkOptions& options = {},
                       bool with_workspace = true) {
  Contender contender{
      "heddle", {}, heddle::workspace_bytes(g, problem), {}};  // It rejects an illegal g.
  if constexpr (supported_v<G>) {
    contender.signature = Subject<G>::signature(g, options);
    Problem deepest = problem;
    for (const Product& each : contender.signature.products)
      deepest.k = most<Index>(deepest.k, each.depth);
    const std::size_t bytes = with_workspace ? heddle::workspace_bytes(g, deepest) : 0;
    contender.workspace_bytes = bytes;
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
