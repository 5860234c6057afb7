/// @file
/// The rules that a description must keep, whichever backend runs it.
#pragma once

#include <heddle/dsl/anatomy.hpp>
#include <heddle/dsl/verdict.hpp>

#include <boost/hana/length.hpp>

namespace heddle::detail {

/// How many of @p Ts are @p T.
template <class T, class... Ts>
inline constexpr int count_of = (int{std::is_same_v<T, Ts>} + ... + 0);

/// The rule that the numbers of a clause are in range.
template <class Key, class Value>
struct RangeRule {
  using Verdict = Legal;  ///< The verdict.
};
/// The rule that @p N is from 1 to @p Limit.
template <class Key, int N, int Limit>
using InRange = Rule<(N >= 1 && N <= Limit),
                     errors::number_out_of_range<Key, errors::given<N>, errors::limit<Limit>>>;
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
    : FirstError<Rule<N == 16, errors::alignment_not_16<errors::given<N>>>> {};
template <int N, bool Serial>
struct RangeRule<keys::SplitK, Slices<N, Serial>> : FirstError<InRange<keys::SplitK, N, 65536>> {};
/// @endcond

/// That @p G is an assignment with well-formed clauses.
template <class G>
struct FormRules : FirstError<errors::not_a_description<G>> {};
/// @cond
template <class Statement, class... Settings>
struct FormRules<Description<Statement, Settings...>>
    : FirstError<errors::not_an_assignment<Statement>> {};
template <class Out, class Right, class... Ss>
struct FormRules<Description<Assignment<Out, Right>, Ss...>>
    : FirstError<
          Rule<Out::kind == Kind::matrix, errors::output_not_a_matrix<Named<Out>>>,
          Rule<!std::is_void_v<typename Ss::Key>, errors::not_a_clause<typename Ss::Value>>...,
          Rule<count_of<typename Ss::Key, typename Ss::Key...> == 1,
               errors::clause_repeated<typename Ss::Key>>...,
          typename RangeRule<typename Ss::Key, typename Ss::Value>::Verdict...> {};
/// @endcond

/// The rules on one operand by itself.
template <class Op, class T = typename Op::Element, class L = typename Op::Layout>
struct OperandRules : FirstError<errors::unknown_layout<Named<Op>, L>> {};
/// @cond
template <class Op, class T, class L>
  requires(std::is_base_of_v<Lines<L::along, L::interleave>, L> && L::interleave >= 0)
struct OperandRules<Op, T, L>
    : FirstError<Rule<Element<T>, errors::unknown_element<Named<Op>, T>>,
                 Rule<!Packed<T> || Op::kind != Kind::scalar, errors::packed_scalar<Named<Op>>>,
                 Rule<!Packed<T> || L::interleave % (Int4<T> ? 2 : 8) == 0,
                      errors::packed_interleave<Named<Op>, errors::given<L::interleave>>>> {};
/// @endcond

/// The rules on some different operands together.
template <class Operands>
struct OperandsRules;
/// @cond
template <class... Ops>
struct OperandsRules<hana::basic_tuple<hana::basic_type<Ops>...>>
    : FirstError<typename OperandRules<Ops>::Verdict...,
                 Rule<count_of<typename Ops::Spelled, typename Ops::Spelled...> == 1,
                      errors::name_shared<Named<Ops>>>...> {};
/// @endcond

/// That @p G has one product, of two matrices, and that its operands are well-formed.
template <class G, class Products = typename Parts<G>::Products>
struct ProductRules
    : FirstError<std::conditional_t<
          std::is_same_v<Products, Types<>>, errors::no_product<Named<typename Parts<G>::Output>>,
          errors::several_products<errors::given<decltype(hana::length(Products{}))::value>>>> {};
/// @cond
template <class G, class L, class R, bool Xor>
struct ProductRules<G, Types<Matmul<L, R, Xor>>>
    : InTurn<
          FirstError<Rule<MatrixOperand<typename Side<L>::Matrix>, errors::factor_not_a_matrix<L>>,
                     Rule<MatrixOperand<typename Side<R>::Matrix>, errors::factor_not_a_matrix<R>>>,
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

/// The rules on the node @p N of an expression of type @p Value.
template <class N, class Value>
struct NodeRules : FirstError<> {};
/// @cond
template <class T, class Value>
struct NodeRules<Literal<T>, Value>
    : FirstError<Rule<std::is_arithmetic_v<T>, errors::not_a_number<T>>> {};
template <class F, class... Arguments, class Value>
struct NodeRules<Call<F, Arguments...>, Value>
    : FirstError<Rule<!F::real || !Complex<Value>, errors::function_needs_real<F, Value>>> {};
template <class F, class... Arguments, class Value>
struct NodeRules<Call<functions::Custom<F>, Arguments...>, Value>
    : FirstError<Rule<std::is_trivially_copyable_v<F>, errors::functor_not_copyable<F>>,
                 Rule<Yields<F, Value, Passed<Arguments, Value>...>,
                      errors::functor_not_callable<F, Passed<Arguments, Value>...>>> {};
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
      All<Rule<!OneOf<Out, typename Is::A, typename Is::B>, errors::output_is_a_factor<Named<Out>>>,
          Rule<!std::is_same_v<typename Out::Element, b1>, errors::bit_output<Named<Out>>>,
          Rule<!Is::xor_bits || (std::is_same_v<A, b1> && std::is_same_v<B, b1>),
               errors::xor_needs_bits<A, B>>,
          Rule<!(Packed<A> || Packed<B>) ||
                   (bits_of<A> == bits_of<B> && std::is_same_v<Sum, std::int32_t>),
               errors::packed_factors_differ<A, B, Sum>>,
          Rule<std::is_same_v<Sum, Common<A, B, Sum>> || count_of<f16, A, B, Sum> == 3,
               errors::accumulator_too_narrow<Sum, A, B>>,
          Rule<!S::template has<keys::Precision> || OneOf<float, A, B> || OneOf<c32, A, B>,
               errors::precision_needs_float<A, B>>,
          Rule<!S::template has<keys::WmmaShape> || S::family == backends::Family::wmma,
               errors::wmma_shape_needs_wmma<keys::Family>>,
          Rule<!Complex<typename Is::Value> || Complex<typename Out::Element>,
               errors::complex_to_real<Named<Out>, typename Out::Element>>,
          typename NodeRules<Ns, typename Is::Value>::Verdict...>;
};
/// @endcond

/// Puts off naming `Rules<G>`, whose default arguments are valid only after earlier stages.
template <template <class...> class Rules, class G>
struct Later : Rules<G> {};

/// All the rules of this file.
template <class G>
using LanguageRules = InTurn<FormRules<G>, Later<ProductRules, G>, Later<TypeRules, G>>;

}  // namespace heddle::detail
