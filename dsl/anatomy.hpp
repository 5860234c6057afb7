/// @file
/// Takes a description apart: its outputs, its products, its other operands, and their types.
#pragma once

#include <heddle/dsl/schedule.hpp>
#include <heddle/dsl/traits.hpp>

namespace heddle::detail {

/// What each of some @p Products names as its third argument, or void.
template <class... Products>
Types<typename IsMatmul<Products>::Named...> named_by(
    hana::basic_tuple<hana::basic_type<Products>...> /*products*/);

/// What picks the rows of each left factor of some @p Products, or void.
template <class... Products>
Types<typename IsMatmul<Products>::Left::Picker...> pickers_of(
    hana::basic_tuple<hana::basic_type<Products>...> /*products*/);

/// Whether the assignment @p A is to @p Out.
template <class A, class Out>
struct AssignsTo : std::is_same<typename A::Target, Out> {};

/// The parts of the description @p G. Valid once it is known to be made of assignments.
template <class G>
struct Parts;
/// The parts of the assignments @p As.
template <class... As, class... Settings>
struct Parts<Description<hana::tuple<As...>, Settings...>> {
  using Assignments = Types<As...>;                               ///< The assignments.
  using Outputs = Types<typename As::Target...>;                  ///< What they assign to.
  using Output = Front<Outputs>;                                  ///< The first of those.
  using Nodes = Distinct<Joined<NodesOf<typename As::Tree>...>>;  ///< The different nodes.
  using Products = Filtered<Nodes, IsMatmul>;                     ///< The different products.
  /// The operands that pick rows.
  using Pickers =
      Filtered<Joined<decltype(detail::pickers_of(Products{})), Types<typename As::Picker...>>,
               IsOperand>;
  /// The element-wise operands, and then those.
  using Inputs = Distinct<Joined<Filtered<Nodes, IsOperand>, Pickers>>;
  /// The different depths.
  using Depths = Distinct<Filtered<decltype(detail::named_by(Products{})), IsDepth>>;
  /// The different Groups.
  using Ends = Distinct<Filtered<decltype(detail::named_by(Products{})), IsGroups>>;
};

/// The Side @p S as kernels see a matrix: as mn x k, which on the @p Right is its transpose.
template <class S, bool Right, class Scaled = Absent>
using OrientedAs = backends::Factor<typename S::Matrix::Element,
                                    LinesOf<typename S::Matrix::Layout, (S::transposed != Right)>,
                                    S::conjugate, !std::is_void_v<typename S::Picker>, Scaled>;

/// The block of the `per_block` in the Side @p S, as mn and k.
template <class S, bool Right, class L = typename S::Matrix::Layout>
inline constexpr Array<int, 2> block_of =
    S::transposed != Right ? Array<int, 2>{L::block_columns, L::block_rows}
                           : Array<int, 2>{L::block_rows, L::block_columns};

/// The backends::Scaling of the Side @p S, or Absent.
template <class S, bool Right, bool Grouped>
auto scaling_of() {
  using Scale = typename S::Scale;
  using Zero = typename S::Zero;
  if constexpr (std::is_void_v<Scale>) {
    return Absent{};
  } else {
    const auto zero = [] {
      if constexpr (std::is_void_v<Zero>) {
        return Absent{};
      } else if constexpr (HasOperand<Zero>::value) {
        return OrientedAs<Zero, Right>{};
      } else {
        return std::conditional_t<whole<typename Zero::Matrix>, int, float>{};
      }
    };
    constexpr Array<int, 2> block = block_of<Scale, Right>;
    return backends::Scaling<OrientedAs<Scale, Right>, decltype(zero()), block[0], block[1],
                             Grouped>{};
  }
}

/// The Side @p S as kernels see a factor.
/// @tparam Groups  what the members of the batch differ in
template <class S, bool Right, Grouping Groups = Grouping::none>
using FactorOf =
    OrientedAs<S, Right,
               decltype(detail::scaling_of<S, Right, (Groups == Grouping::rows && !Right)>())>;

/// Anatomy, with the lists of Parts spread out.
template <class G, class Assignments, class Nodes, class Inputs>
struct AnatomyOf;

/// The parts of @p G, and what a kernel makes of them.
///
/// Kernels write along rows. A column-major output is computed as its transpose, which is the
/// product of the transposed factors in the other order.
template <class G, class... As, class... Ns, class... Is>
struct AnatomyOf<G, hana::basic_tuple<hana::basic_type<As>...>,
                 hana::basic_tuple<hana::basic_type<Ns>...>,
                 hana::basic_tuple<hana::basic_type<Is>...>> : Parts<G> {
  using FirstProduct = Front<typename Parts<G>::Products>;  ///< The first Matmul.
  using LastProduct = Back<typename Parts<G>::Products>;    ///< The second, or the first again.
  using First = IsMatmul<FirstProduct>;                     ///< The first's parts.
  using Last = IsMatmul<LastProduct>;                       ///< The last's.
  using A = typename First::Left::Matrix;                   ///< The first's left factor.
  using B = typename First::Right::Matrix;                  ///< Its right factor.
  using A2 = typename Last::Left::Matrix;                   ///< The last's left factor.
  using B2 = typename Last::Right::Matrix;                  ///< Its right factor.
  using Blocks =
      Joined<typename First::Blocks, typename Last::Blocks>;  ///< Their scales and zeros.
  /// Whether any factor is scaled.
  static constexpr bool scaled = !std::is_same_v<Blocks, Types<>>;
  /// Each operand once.
  using Operands = Distinct<Joined<Types<typename As::Target..., A, B, A2, B2, Is...>, Blocks>>;

  /// The Groups, or void.
  using GroupEnds = Found<typename Parts<G>::Ends, void, IsGroups>;
  /// What the members of the batch differ in.
  static constexpr Grouping groups = [] {
    if constexpr (std::is_void_v<GroupEnds>) {
      return Grouping::none;
    } else {
      return GroupEnds::which;
    }
  }();
  /// Whether any rows are gathered or scattered.
  static constexpr bool picks = !std::is_same_v<typename Parts<G>::Pickers, Types<>>;
  /// The operand that picks the rows of the output @p Out, or void.
  template <class Out>
  using PickerOf = typename Found<Types<As...>, void, AssignsTo, Out>::Picker;
  /// Whether kernels may count on `aligned<16>`. Groups start anywhere, whatever is promised.
  static constexpr bool promised =
      Schedule<G>::template has<keys::Aligned> && groups == Grouping::none;

  /// Whether there are two products.
  static constexpr bool two = !std::is_same_v<FirstProduct, LastProduct>;
  /// Whether they have the same depth.
  static constexpr bool level = std::is_same_v<typename First::Length, typename Last::Length>;
  /// Whether the second has a left factor of its own.
  static constexpr bool own_left =
      two && !(level && std::is_same_v<typename First::Left, typename Last::Left>);
  /// Whether it has a right one.
  static constexpr bool own_right =
      two && !(own_left && level && std::is_same_v<typename First::Right, typename Last::Right>);
  /// The accumulators.
  static constexpr int planes = !two || (only_adds<typename As::Tree, FirstProduct> && ...) ? 1 : 2;
  /// The product that has the second accumulator, or void.
  using Apart = std::conditional_t<planes == 2, LastProduct, void>;
  /// The different sums that the expressions want at each cell.
  using Taps = Distinct<Joined<typename TapsOf<typename As::Tree, Apart>::type...>>;

  /// The accumulators' type.
  using Sum =
      std::conditional_t<Schedule<G>::template has<keys::Accumulate>, typename Schedule<G>::Sum,
                         Common<typename A::Element, typename B::Element,
                                std::conditional_t<scaled, float, std::int32_t>>>;
  /// The type in which the expressions are evaluated.
  using Value =
      Common<Sum, typename Is::Element..., std::conditional_t<(floats<Ns> || ...), float, Sum>>;

  /// Whether there is an output of the kind @p K.
  template <Kind K>
  static constexpr bool writes = ((As::Target::kind == K) || ...);
  /// Whether there are reductions.
  static constexpr bool reduces = ((As::Target::kind != Kind::matrix) || ...);
  /// Whether an output is of a packed type.
  static constexpr bool packed_output = (Packed<typename As::Target::Element> || ...);
  /// Whether there is an `argmax` or an `argmin`.
  static constexpr bool finds_index = (locates<typename As::Tree> || ...);
  /// For `partner`, how many columns belong together.
  static constexpr int reach = [] {
    int columns = 1;
    while (columns <= (crossing<typename As::Tree> | ...)) columns *= 2;
    return columns;
  }();
  /// Whether an expression reads the operand @p Op in another column than its own.
  template <class Op>
  static constexpr bool read_across = (reads_across<typename As::Tree, Op> || ...);

  /// Whether @p Op is a matrix.
  template <class Op>
  struct IsMatrix : std::bool_constant<MatrixOperand<Op>> {};
  /// The first matrix output. Without one, an imaginary one whose lines are what is reduced.
  using Leading = Found<typename Parts<G>::Outputs,
                        Operand<Kind::matrix, Word<>, float,
                                PlainLines<writes<Kind::per_row> || !writes<Kind::per_column>>>,
                        IsMatrix>;
  /// Whether kernels compute the transpose. They know partners, groups of rows and indices
  /// only in their own rows and columns.
  static constexpr bool transposed =
      Leading::Layout::along == Along::column && reach == 1 && groups != Grouping::rows && !picks;
  /// The kind @p K in the kernel's rows and columns.
  template <Kind K>
  static constexpr Kind axis = !transposed || K == Kind::matrix || K == Kind::scalar
                                   ? K
                                   : (K == Kind::per_row ? Kind::per_column : Kind::per_row);

  /// Whether the expressions take many instructions for each element.
  static constexpr bool laborious = (toils<Ns> || ...);
  /// The element-wise operands that are matrices.
  static constexpr int matrices = (0 + ... + (MatrixOperand<Is> ? 1 : 0));
  /// Whether @p Op is no matrix, or has plain lines like those of the first matrix output.
  template <class Op>
  static constexpr bool like_output =
      !MatrixOperand<Op> ||
      (std::is_same_v<LinesOf<typename Op::Layout>, PlainLines<!transposed>> &&
       bits_of<typename Op::Element> == bits_of<typename Leading::Element>);
  /// The width of the outputs' elements, if all matrices but the factors are alike. Otherwise 0.
  static constexpr int uniform_bits =
      (like_output<typename As::Target> && ...) && (like_output<Is> && ...)
          ? bits_of<typename Leading::Element>
          : 0;

  /// The product, in the user's rows and columns.
  using Untransposed = backends::Product<
      FactorOf<typename First::Left, false, groups>, FactorOf<typename First::Right, true>, Sum,
      Schedule<G>::precision, First::xor_bits,
      backends::SecondProduct<
          std::conditional_t<own_left, FactorOf<typename Last::Left, false, groups>, Absent>,
          std::conditional_t<own_right, FactorOf<typename Last::Right, true>, Absent>, planes>,
      groups>;
  /// The product that kernels compute.
  using Product = std::conditional_t<transposed, typename Untransposed::Exchanged, Untransposed>;

  /// The size of one State of each reduction that has the kernel's axis @p K.
  template <Kind K>
  static constexpr int states =
      ((axis<As::Target::kind> == K ? state_bytes<typename As::Tree, Value> : 0) + ...);

  /// The sizes of @p problem as kernels see them, with the depth @p k.
  static backends::Extents oriented(const Problem& problem, Index k) {
    return {transposed ? problem.n : problem.m, transposed ? problem.m : problem.n, k,
            problem.batch};
  }

  /// What the description and its clauses ask of each call.
  static constexpr backends::Request request() {
    backends::Request asked = Schedule<G>::request(transposed);
    asked.folds = {states<Kind::per_row>, states<Kind::per_column>, states<Kind::scalar>};
    asked.reach = reach;
    asked.groups = groups;
    asked.aligned = promised;
    asked.serial |= asked.ends_in_kernel() && asked.slices > 1;
    return asked;
  }
};

/// The parts of @p G, which has one or two products of matrices.
template <class G>
struct Anatomy : AnatomyOf<G, typename Parts<G>::Assignments, typename Parts<G>::Nodes,
                           typename Parts<G>::Inputs> {};

}  // namespace heddle::detail
