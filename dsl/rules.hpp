/// @file
/// The rules that a description must keep, whichever backend runs it.
#pragma once

#include <heddle/dsl/scale_rules.hpp>

namespace heddle::detail {

/// The rule that the numbers of a clause are in range.
template <class Key, class Value>
struct RangeRule : FirstError<> {};
/// The rule that @p N is from 1 to @p Limit.
template <class Key, int N, int Limit>
using InRange = Rule<(N >= 1 && N <= Limit), errors::NumberOutOfRange<Key, N, Limit>>;
/// @cond
template <class Key, int M, int N, int K>
struct RangeRule<Key, backends::Dims<M, N, K>>
    : FirstError<InRange<Key, M, 1024>, InRange<Key, N, 1024>,
                 InRange<Key, K, std::is_same_v<Key, keys::Tile> ? 4096 : 1024>> {};
template <class Key, int N>
struct RangeRule<Key, std::integral_constant<int, N>>
    : FirstError<InRange<Key, N, std::is_same_v<Key, keys::Stages> ? 64 : 65536>> {};
template <int N>
struct RangeRule<keys::Aligned, std::integral_constant<int, N>>
    : FirstError<Rule<N == 16, errors::AlignmentNot16<N>>> {};
template <int N, bool Serial>
struct RangeRule<keys::SplitK, Slices<N, Serial>> : FirstError<InRange<keys::SplitK, N, 65536>> {};
/// @endcond

/// The rule that the expression @p E was not joined to a clause.
template <class E>
struct PlacementRule : FirstError<> {};
/// @cond
template <class... Settings>
struct PlacementRule<Literal<Misplaced<Settings...>>>
    : FirstError<errors::ClauseMisplaced<typename Settings::Key...>> {};
/// @endcond

/// That @p Statement is an assignment, of an expression that suits its output.
template <class Statement>
struct StatementRules : FirstError<errors::NotAnAssignment<Statement>> {};
/// @cond
template <class... Settings>
struct StatementRules<Misplaced<Settings...>>
    : FirstError<errors::ClauseMisplaced<typename Settings::Key...>> {};
template <class Out, class Right, class Rows>
struct StatementRules<Assignment<Out, Right, Rows>>
    : FirstError<
          typename PlacementRule<Right>::Verdict, KindRules<Out, Right>,
          typename PickerRule<Rows>::Verdict, typename NodeRules<Out, float, false>::Verdict,
          Rule<std::is_void_v<Rows> || MatrixOperand<Out>, errors::GatherMisplaced<Named<Out>>>> {};
/// @endcond

/// That @p G is a few assignments with well-formed clauses.
template <class G>
struct FormRules : FirstError<errors::NotADescription<G>> {};
/// @cond
template <class... Settings>
struct FormRules<Misplaced<Settings...>> : StatementRules<Misplaced<Settings...>> {};
template <class... As, class... Ss>
struct FormRules<Description<hana::tuple<As...>, Ss...>>
    : FirstError<typename StatementRules<As>::Verdict...,
                 Rule<sizeof...(As) <= 8, errors::TooManyAssignments<sizeof...(As), 8>>,
                 Rule<!std::is_void_v<typename Ss::Key>, errors::NotAClause<typename Ss::Value>>...,
                 Rule<count_of<typename Ss::Key, typename Ss::Key...> == 1,
                      errors::ClauseRepeated<typename Ss::Key>>...,
                 typename RangeRule<typename Ss::Key, typename Ss::Value>::Verdict...> {};
/// @endcond

/// A type that is more than declared.
template <class T>
concept Defined = requires { sizeof(T); };

/// The rules on one operand by itself.
template <class Op, class T = typename Op::Element, class L = typename Op::Layout>
struct OperandRules : FirstError<errors::UnknownLayout<Named<Op>, L>> {};
/// @cond
template <class Op, class T, class L>
  requires(std::is_base_of_v<Lines<L::along, L::interleave>, L> && L::interleave >= 0)
struct OperandRules<Op, T, L>
    : FirstError<Rule<Element<T>, errors::UnknownElement<Named<Op>, T>>,
                 Rule<!Complex<T> || Defined<T>, errors::ComplexUndefined<Named<Op>>>,
                 Rule<!Packed<T> || Op::kind != Kind::scalar, errors::PackedScalar<Named<Op>>>,
                 Rule<!Packed<T> || L::interleave % (OneOf<T, b1> ? 8 : 2) == 0,
                      errors::PackedInterleave<Named<Op>, L::interleave, OneOf<T, b1> ? 8 : 2>>> {};
/// @endcond

/// The rules on some different @p Operands and @p Depths together.
template <class Operands, class Depths>
struct OperandsRules;
/// @cond
template <class... Ops, class... Ds>
struct OperandsRules<hana::basic_tuple<hana::basic_type<Ops>...>,
                     hana::basic_tuple<hana::basic_type<Ds>...>>
    : FirstError<typename OperandRules<Ops>::Verdict...,
                 Rule<count_of<Named<Ops>, Named<Ops>..., Named<Ds>...> == 1,
                      errors::NameShared<Named<Ops>>>...> {};
/// @endcond

/// That the product @p M is of two matrices.
template <class M>
struct FactorRules;
/// @cond
template <class L, class R, bool Xor, class Own>
struct FactorRules<Matmul<L, R, Xor, Own>>
    : FirstError<Rule<MatrixOperand<typename Side<L>::Matrix>, errors::FactorNotAMatrix<L>>,
                 Rule<MatrixOperand<typename Side<R>::Matrix>, errors::FactorNotAMatrix<R>>,
                 Rule<std::is_void_v<Own> || IsDepth<Own>::value || IsGroups<Own>::value,
                      errors::NotADepth<typename Shown<Own>::type>>,
                 typename PickerRule<typename Side<L>::Picker>::Verdict,
                 typename BlockRules<Side<L>, false>::Verdict,
                 typename BlockRules<Side<R>, true>::Verdict> {};
/// @endcond

/// That @p G has one or two products of matrices, and that its operands are well-formed.
template <class G, class Products = typename Parts<G>::Products>
struct ProductRules;
/// @cond
template <class G, class... Ms>
struct ProductRules<G, hana::basic_tuple<hana::basic_type<Ms>...>>
    : InTurn<
          FirstError<Rule<sizeof...(Ms) != 0, errors::NoProduct<Named<typename Parts<G>::Output>>>,
                     Rule<sizeof...(Ms) <= 2, errors::SeveralProducts<sizeof...(Ms)>>,
                     typename FactorRules<Ms>::Verdict...>,
          OperandsRules<
              Distinct<Joined<typename Parts<G>::Outputs,
                              Types<typename IsMatmul<Ms>::Left::Matrix...,
                                    typename IsMatmul<Ms>::Right::Matrix...>,
                              typename IsMatmul<Ms>::Blocks..., typename Parts<G>::Inputs>>,
              Joined<typename Parts<G>::Depths, typename Parts<G>::Ends>>> {};
/// @endcond

/// The rules on the types of @p G's operands, sums and nodes.
template <class G, class Outputs = typename Parts<G>::Outputs,
          class Nodes = typename Parts<G>::Nodes>
struct TypeRules;
/// @cond
template <class G, class... Outs, class... Ns>
struct TypeRules<G, hana::basic_tuple<hana::basic_type<Outs>...>,
                 hana::basic_tuple<hana::basic_type<Ns>...>> {
  using Is = Anatomy<G>;
  using S = Schedule<G>;
  using A = typename Is::A::Element;
  using B = typename Is::B::Element;
  using A2 = typename Is::A2::Element;
  using B2 = typename Is::B2::Element;
  using Sum = typename Is::Sum;
  using First = typename Is::First;
  using Last = typename Is::Last;
  static constexpr bool alike = std::is_same_v<A, A2> && std::is_same_v<B, B2> &&
                                First::xor_bits == Last::xor_bits &&
                                (!Complex<A> || First::Left::conjugate == Last::Left::conjugate) &&
                                (!Complex<B> || First::Right::conjugate == Last::Right::conjugate);
  static constexpr bool widened =
      ((Float16<A> && Int4<B>) || (Int4<A> && Float16<B>)) && std::is_same_v<Sum, float>;

  template <class Out, class T = typename Out::Element>
  using OutputRules =
      All<Rule<count_of<Out, Outs...> == 1, errors::OutputRepeated<Named<Out>>>,
          Rule<!OneOf<Out, typename Is::A, typename Is::B, typename Is::A2, typename Is::B2>,
               errors::OutputIsAFactor<Named<Out>>>,
          Rule<!std::is_same_v<T, b1>, errors::BitOutput<Named<Out>>>,
          Rule<!Packed<T> || (Out::kind == Kind::matrix &&
                              (Out::Layout::along == Along::column) == Is::transposed),
               errors::PackedOutputAcross<Named<Out>>>,
          Rule<Out::kind != Kind::matrix || !Is::template read_across<Out>,
               errors::PartnerOfAnOutput<Named<Out>>>,
          Rule<Out::kind == Kind::matrix || !S::template has<keys::Invariant>,
               errors::ReductionNotInvariant<Named<Out>>>>;

  using Verdict =
      All<OutputRules<Outs>..., Rule<alike, errors::ProductsDiffer<A, B, A2, B2>>,
          Rule<!First::xor_bits || (std::is_same_v<A, b1> && std::is_same_v<B, b1>),
               errors::XorNeedsBits<A, B>>,
          Rule<!(Packed<A> || Packed<B>) || Is::scaled || OneOf<e2m1, A, B> || widened ||
                   (bits_of<A> == bits_of<B> && std::is_same_v<Sum, std::int32_t>),
               errors::PackedFactorsDiffer<A, B, Sum>>,
          Rule<std::is_same_v<Sum, Common<A, B, Sum>> || count_of<f16, A, B, Sum> == 3,
               errors::AccumulatorTooNarrow<Sum, A, B>>,
          Rule<!S::template has<keys::Precision> || OneOf<float, A, B> || OneOf<c32, A, B>,
               errors::PrecisionNeedsFloat<A, B>>,
          Rule<!S::template has<keys::WmmaShape> || S::family == backends::Family::wmma,
               errors::WmmaShapeNeedsWmma<typename S::template Get<keys::WmmaShape, void>>>,
          Rule<!Complex<typename Is::Value> || Complex<typename Outs::Element>,
               errors::ComplexToReal<Named<Outs>, typename Outs::Element>>...,
          typename NodeRules<Ns, typename Is::Value, S::on_host>::Verdict...>;
};
/// @endcond

/// The rules on the groups of @p G, and on the rows that it gathers and scatters.
template <class G, class Outputs = typename Parts<G>::Outputs>
struct GroupRules;
/// @cond
template <class G, class... Outs>
struct GroupRules<G, hana::basic_tuple<hana::basic_type<Outs>...>> {
  using Is = Anatomy<G>;
  using First = typename Is::First;
  using Last = typename Is::Last;
  static constexpr bool agree =
      std::is_same_v<typename First::Named, typename Last::Named> ||
      (Is::groups != Grouping::depth &&
       !(IsGroups<typename First::Named>::value && IsGroups<typename Last::Named>::value));

  template <class S, bool Right, class Op = typename S::Matrix, class T = typename Op::Element,
            bool Cut = Is::groups == Grouping::depth || (Is::groups == Grouping::rows && !Right)>
  using SideRules = All<
      Rule<std::is_void_v<typename S::Picker> ||
               (!Right && !S::transposed && !Packed<T> &&
                std::is_same_v<LinesOf<typename Op::Layout>, PlainLines<true>>),
           errors::GatherMisplaced<Named<Op>>>,
      Rule<!Cut || (Op::Layout::interleave == 0 &&
                    (!Packed<T> || (Is::groups == Grouping::rows) == FactorOf<S, Right>::along_k)),
           errors::GroupsCutPieces<Named<Op>, T, typename Op::Layout>>>;

  using Verdict =
      All<Rule<agree, errors::GroupsDiffer<typename Shown<typename First::Named>::type,
                                           typename Shown<typename Last::Named>::type>>,
          SideRules<typename First::Left, false>, SideRules<typename First::Right, true>,
          SideRules<typename Last::Left, false>, SideRules<typename Last::Right, true>,
          Rule<std::is_void_v<typename Is::template PickerOf<Outs>> ||
                   !among<Outs, typename Is::Inputs>,
               errors::GatherMisplaced<Named<Outs>>>...,
          Rule<!among<Outs, typename Is::Pickers>, errors::NotAnIndex<Named<Outs>>>...>;
};
/// @endcond

/// Puts off naming `Rules<G>`, whose default arguments are valid only after earlier stages.
template <template <class...> class Rules, class G>
struct Later : Rules<G> {};

/// All the rules of this file.
template <class G>
using LanguageRules = InTurn<FormRules<G>, Later<ProductRules, G>, Later<ScaleRules, G>,
                             Later<TypeRules, G>, Later<GroupRules, G>>;

}  // namespace heddle::detail
