/// @file
/// The rules that a description must keep, whichever backend runs it.
#pragma once

#include <heddle/dsl/anatomy.hpp>
#include <heddle/dsl/errors.hpp>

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

/// That @p G is an assignment with well-formed clauses.
template <class G>
struct FormRules : FirstError<errors::NotADescription<G>> {};
/// @cond
template <class Statement, class... Settings>
struct FormRules<Description<Statement, Settings...>>
    : FirstError<errors::NotAnAssignment<Statement>> {};
template <class... Settings>
struct FormRules<Misplaced<Settings...>>
    : FirstError<errors::ClauseMisplaced<typename Settings::Key...>> {};
template <class... Settings, class... Ss>
struct FormRules<Description<Misplaced<Settings...>, Ss...>> : FormRules<Misplaced<Settings...>> {};
template <class Out, class Right, class... Ss>
struct FormRules<Description<Assignment<Out, Right>, Ss...>>
    : FirstError<typename PlacementRule<Right>::Verdict,
                 Rule<Out::kind == Kind::matrix, errors::OutputNotAMatrix<Named<Out>>>,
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
                 Rule<!Packed<T> || L::interleave % (Int4<T> ? 2 : 8) == 0,
                      errors::PackedInterleave<Named<Op>, L::interleave, Int4<T> ? 2 : 8>>> {};
/// @endcond

/// The rules on some different operands together.
template <class Operands>
struct OperandsRules;
/// @cond
template <class... Ops>
struct OperandsRules<hana::basic_tuple<hana::basic_type<Ops>...>>
    : FirstError<typename OperandRules<Ops>::Verdict...,
                 Rule<count_of<typename Ops::Spelled, typename Ops::Spelled...> == 1,
                      errors::NameShared<Named<Ops>>>...> {};
/// @endcond

/// That @p G has one product, of two matrices, and that its operands are well-formed.
template <class G, class Products = typename Parts<G>::Products>
struct ProductRules
    : FirstError<std::conditional_t<
          std::is_same_v<Products, Types<>>, errors::NoProduct<Named<typename Parts<G>::Output>>,
          errors::SeveralProducts<decltype(hana::length(Products{}))::value>>> {};
/// @cond
template <class G, class L, class R, bool Xor>
struct ProductRules<G, Types<Matmul<L, R, Xor>>>
    : InTurn<
          FirstError<Rule<MatrixOperand<typename Side<L>::Matrix>, errors::FactorNotAMatrix<L>>,
                     Rule<MatrixOperand<typename Side<R>::Matrix>, errors::FactorNotAMatrix<R>>>,
          OperandsRules<Distinct<Joined<
              Types<typename Parts<G>::Output, typename Side<L>::Matrix, typename Side<R>::Matrix>,
              typename Parts<G>::Inputs>>>> {};
/// @endcond

/// What the user's function gets for the node @p N, in an expression of type @p Value.
template <class N, class Value>
using Passed =
    std::conditional_t<OneOf<N, IndexOf<Along::row>, IndexOf<Along::column>>, Index, Value>;

/// A function whose result, for @p Arguments, can be converted to @p Value.
template <class F, class Value, class... Arguments>
concept Yields =
    std::is_invocable_v<const F&, Arguments...> &&
    ValueFor<std::decay_t<std::invoke_result_t<const F&, Arguments...>>, Common<Value, float>>;

/// The rules on the node @p N of an expression of type @p Value, which may run @p OnHost.
template <class N, class Value, bool OnHost>
struct NodeRules : FirstError<> {};
/// @cond
template <class T, class Value, bool OnHost>
struct NodeRules<Literal<T>, Value, OnHost>
    : FirstError<Rule<std::is_arithmetic_v<T>, errors::NotANumber<T>>> {};
template <class F, class... Arguments, class Value, bool OnHost>
struct NodeRules<Call<F, Arguments...>, Value, OnHost>
    : FirstError<Rule<!F::real || !Complex<Value>, errors::FunctionNeedsReal<F>>> {};
template <class F, class... Arguments, class Value, bool OnHost>
struct NodeRules<Call<functions::Custom<F>, Arguments...>, Value, OnHost>
    : FirstError<Rule<OnHost || !std::is_pointer_v<F>, errors::FunctorIsAPointer<F>>,
                 Rule<std::is_trivially_copyable_v<F>, errors::FunctorNotCopyable<F>>,
                 Rule<Yields<F, Value, Passed<Arguments, Value>...>,
                      errors::FunctorNotCallable<F, Passed<Arguments, Value>...>>> {};
/// @endcond

/// The rules on the types of @p G's operands, sums and nodes.
template <class G, class Nodes = typename Parts<G>::Nodes>
struct TypeRules;
/// @cond
template <class G, class... Ns>
struct TypeRules<G, hana::basic_tuple<hana::basic_type<Ns>...>> {
  using Is = Anatomy<G>;
  using S = Schedule<G>;
  using A = typename Is::A::Element;
  using B = typename Is::B::Element;
  using Out = typename Is::Output;
  using Sum = typename Is::Sum;
  using Verdict =
      All<Rule<!OneOf<Out, typename Is::A, typename Is::B>, errors::OutputIsAFactor<Named<Out>>>,
          Rule<!std::is_same_v<typename Out::Element, b1>, errors::BitOutput<Named<Out>>>,
          Rule<!Is::xor_bits || (std::is_same_v<A, b1> && std::is_same_v<B, b1>),
               errors::XorNeedsBits<A, B>>,
          Rule<!(Packed<A> || Packed<B>) ||
                   (bits_of<A> == bits_of<B> && std::is_same_v<Sum, std::int32_t>),
               errors::PackedFactorsDiffer<A, B, Sum>>,
          Rule<std::is_same_v<Sum, Common<A, B, Sum>> || count_of<f16, A, B, Sum> == 3,
               errors::AccumulatorTooNarrow<Sum, A, B>>,
          Rule<!S::template has<keys::Precision> || OneOf<float, A, B> || OneOf<c32, A, B>,
               errors::PrecisionNeedsFloat<A, B>>,
          Rule<!S::template has<keys::WmmaShape> || S::family == backends::Family::wmma,
               errors::WmmaShapeNeedsWmma<typename S::template Get<keys::WmmaShape, void>>>,
          Rule<!Complex<typename Is::Value> || Complex<typename Out::Element>,
               errors::ComplexToReal<Named<Out>, typename Out::Element>>,
          typename NodeRules<Ns, typename Is::Value, S::on_host>::Verdict...>;
};
/// @endcond

/// Puts off naming `Rules<G>`, whose default arguments are valid only after earlier stages.
template <template <class...> class Rules, class G>
struct Later : Rules<G> {};

/// All the rules of this file.
template <class G>
using LanguageRules = InTurn<FormRules<G>, Later<ProductRules, G>, Later<TypeRules, G>>;

}  // namespace heddle::detail
