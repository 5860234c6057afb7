/// @file
/// Questions about one expression, answered from its type.
#pragma once

#include <heddle/dsl/sides.hpp>

namespace heddle::detail {

/// Whether @p F is one of `folds`.
template <class F>
concept Reduces = requires { F::locates; };

/// Whether @p F is the mark of `partner`.
template <class F>
concept Crosses = requires { F::mask; };

/// Every node of the expression @p E. A product's factors are not among them.
/// @tparam Deep  whether to go into reductions
template <class E, bool Deep = true>
inline constexpr auto nodes_of = Types<E>{};
/// A call, and the nodes of its arguments.
template <class F, class... Arguments, bool Deep>
  requires(Deep || !Reduces<F>)
inline constexpr auto nodes_of<Call<F, Arguments...>, Deep> =
    Joined<Types<Call<F, Arguments...>>,
           std::remove_const_t<decltype(nodes_of<Arguments, Deep>)>...>{};
/// The same as a type.
template <class E, bool Deep = true>
using NodesOf = std::remove_const_t<decltype(nodes_of<E, Deep>)>;

/// Whether @p T makes an integer expression `float`.
template <class T>
inline constexpr bool floats = false;
/// A floating literal does.
template <class T>
inline constexpr bool floats<Literal<T>> = std::is_floating_point_v<T>;
/// Division and transcendental functions do.
template <class F, class... Arguments>
inline constexpr bool floats<Call<F, Arguments...>> = requires { requires F::floating; };

/// Whether @p T takes many instructions.
template <class T>
inline constexpr bool toils = false;
/// Division and transcendental functions do, and the user's own may.
template <class F, class... Arguments>
inline constexpr bool toils<Call<F, Arguments...>> = !requires { requires !F::floating; };

/// Whether @p E is made of indices and integer operands, and so can be worked out exactly.
template <class E>
inline constexpr bool whole = false;
/// @cond
template <Along Direction>
inline constexpr bool whole<IndexOf<Direction>> = true;
template <class T>
inline constexpr bool whole<Literal<T>> = std::is_integral_v<T>;
template <Kind K, class Word, class T, class L>
inline constexpr bool whole<Operand<K, Word, T, L>> = Integer<T>;
template <class F, class... Arguments>
inline constexpr bool whole<Call<F, Arguments...>> =
    requires { requires !F::floating; } && (whole<Arguments> && ...);
template <Reduces F, class Argument>
inline constexpr bool whole<Call<F, Argument>> = F::locates;
/// @endcond

/// Whether @p E holds a reduction.
template <class E>
inline constexpr bool has_reduction = false;
/// A call does if it is one, or if an argument does.
template <class F, class... Arguments>
inline constexpr bool has_reduction<Call<F, Arguments...>> =
    (Reduces<F> || ... || has_reduction<Arguments>);

/// Whether @p E holds an `argmax` or an `argmin`.
template <class E>
inline constexpr bool locates = false;
/// A call does if it is one, or if an argument does.
template <class F, class... Arguments>
inline constexpr bool locates<Call<F, Arguments...>> =
    (requires { requires F::locates; } || ... || locates<Arguments>);

/// The size of one State of each reduction in @p E, which is evaluated in @p C.
template <class E, class C>
inline constexpr int state_bytes = 0;
/// @cond
template <class F, class... Arguments, class C>
inline constexpr int state_bytes<Call<F, Arguments...>, C> = (0 + ... + state_bytes<Arguments, C>);
template <Reduces F, class Argument, class C>
inline constexpr int state_bytes<Call<F, Argument>, C> = sizeof(typename F::template On<C>::State);
/// @endcond

/// The bits of the column that `partner` changes, somewhere in @p E.
template <class E>
inline constexpr int crossing = 0;
/// @cond
template <class F, class... Arguments>
inline constexpr int crossing<Call<F, Arguments...>> = (0 | ... | crossing<Arguments>);
template <Crosses F, class Argument>
inline constexpr int crossing<Call<F, Argument>> = F::mask | crossing<Argument>;
/// @endcond

/// Whether @p E reads the operand @p Op in another column than its own.
/// @tparam Mask  the bits that `partner` changes already
template <class E, class Op, int Mask = 0>
inline constexpr bool reads_across = Mask != 0 && std::is_same_v<E, Op>;
/// @cond
template <class F, class... Arguments, class Op, int Mask>
inline constexpr bool reads_across<Call<F, Arguments...>, Op, Mask> =
    (reads_across<Arguments, Op, Mask> || ...);
template <Crosses F, class Argument, class Op, int Mask>
inline constexpr bool reads_across<Call<F, Argument>, Op, Mask> =
    reads_across<Argument, Op, (Mask ^ F::mask)>;
/// @endcond

/// How much more often @p E has the product @p First as a term of its sum than the other product.
template <class E, class First>
inline constexpr int surplus = IsMatmul<E>::value ? (std::is_same_v<E, First> ? 1 : -1) : 0;
/// Whether each sum within @p E that is not itself a term has both products equally often.
template <class E, class First>
inline constexpr bool evenly_within = true;
/// Whether @p E only ever adds the two products, so that their sum can stand for the first, and
/// nothing for the second.
template <class E, class First>
inline constexpr bool only_adds = surplus<E, First> == 0 && evenly_within<E, First>;
/// @cond
template <class X, class Y, class First>
inline constexpr int surplus<Call<functions::Plus, X, Y>, First> =
    surplus<X, First> + surplus<Y, First>;
template <class X, class Y, class First>
inline constexpr int surplus<Call<functions::Minus, X, Y>, First> = surplus<X, First>;
template <class F, class... Arguments, class First>
inline constexpr bool evenly_within<Call<F, Arguments...>, First> =
    std::is_same_v<F, functions::Plus> ? (evenly_within<Arguments, First> && ...)
                                       : (only_adds<Arguments, First> && ...);
template <class X, class Y, class First>
inline constexpr bool evenly_within<Call<functions::Minus, X, Y>, First> =
    evenly_within<X, First> && only_adds<Y, First>;
/// @endcond

/// The sums that @p E wants, as backends::Taps spells them.
/// @tparam Apart  the product that has the second accumulator, or void
template <class E, class Apart, int Mask = 0>
struct TapsOf : std::type_identity<Types<>> {};
/// @cond
template <class A, class B, bool Xor, class Own, class Apart, int Mask>
struct TapsOf<Matmul<A, B, Xor, Own>, Apart, Mask>
    : std::type_identity<Types<std::integral_constant<
          int, 2 * Mask + (std::is_same_v<Matmul<A, B, Xor, Own>, Apart> ? 1 : 0)>>> {};
template <class F, class... Arguments, class Apart, int Mask>
struct TapsOf<Call<F, Arguments...>, Apart, Mask>
    : std::type_identity<Joined<typename TapsOf<Arguments, Apart, Mask>::type...>> {};
template <Crosses F, class Argument, class Apart, int Mask>
struct TapsOf<Call<F, Argument>, Apart, Mask> : TapsOf<Argument, Apart, (Mask ^ F::mask)> {};
/// @endcond

}  // namespace heddle::detail
