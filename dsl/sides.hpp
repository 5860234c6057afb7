/// @file
/// What kind of operand a type is, and what each side of a product is made of.
#pragma once

#include <heddle/dsl/operands.hpp>

namespace heddle::detail {

// Members' comments stand above them here, since Doxygen loses trailing ones after a concept.

/// Whether @p T is an Operand.
template <class T>
struct IsOperand : std::false_type {};
/// Every Operand is one.
template <Kind K, class Word, class T, class L>
struct IsOperand<Operand<K, Word, T, L>> : std::true_type {};

/// Whether @p T is a Depth.
template <class T>
struct IsDepth : std::false_type {};
/// Every Depth is one.
template <class Word>
struct IsDepth<Depth<Word>> : std::true_type {};

/// Whether @p T is some Groups.
template <class T>
struct IsGroups : std::false_type {};
/// All Groups are.
template <Grouping Which, class Word>
struct IsGroups<Groups<Which, Word>> : std::true_type {};

/// How an error names the operand @p Op.
template <class Op>
using Named = typename Op::Spelled;

/// Whether @p T is a `per_block`.
template <class T>
concept BlockOperand = IsOperand<T>::value && Blocked<typename T::Layout>;

/// Whether @p T is a `matrix`.
template <class T>
concept MatrixOperand = IsOperand<T>::value && T::kind == Kind::matrix && !BlockOperand<T>;

/// One side @p T of a product.
template <class T, bool Conjugate = false, bool Transposed = false>
struct Side {
  /// The operand.
  using Matrix = T;
  /// Whether it is conjugated.
  static constexpr bool conjugate = Conjugate;
  /// Whether it is transposed.
  static constexpr bool transposed = Transposed;
  /// The operand that picks its rows, or void.
  using Picker = void;
  /// The Side of its scales, or void.
  using Scale = void;
  /// The Side of its zeros, or void.
  using Zero = void;
  /// The same type for all spellings of the same factor.
  using Plain = Side;
};
/// A side whose rows are picked.
template <class M, class Rows, bool Conjugate, bool Transposed>
struct Side<Picked<M, Rows>, Conjugate, Transposed> : Side<M, Conjugate, Transposed> {
  /// The operand that picks them.
  using Picker = Rows;
  /// The same type for all spellings of the same factor.
  using Plain = Side;
};
/// A side in `conj`.
template <class T, bool Conjugate, bool Transposed>
struct Side<Call<functions::Conjugate, T>, Conjugate, Transposed>
    : Side<T, !Conjugate, Transposed> {};
/// A side in `transpose`.
template <class T, bool Conjugate, bool Transposed>
struct Side<Call<functions::Transpose, T>, Conjugate, Transposed>
    : Side<T, Conjugate, !Transposed> {};

/// The Side @p Values, less its @p Zeros and times its @p Scales.
template <class Values, class Scales, class Zeros>
struct ScaledSide : Values {
  /// The Side of its scales.
  using Scale = Scales;
  /// The Side of its zeros, or void.
  using Zero = Zeros;
  /// The same type for all spellings of the same factor.
  using Plain = ScaledSide;
};

/// The ScaledSide of @p X times the Side @p Scale.
template <class X, class Scale, bool Transposed>
struct TimesScale : ScaledSide<typename Side<X, false, Transposed>::Plain, Scale, void> {};
/// @cond
template <class X, class Zero, class Scale, bool Transposed>
struct TimesScale<Call<functions::Minus, X, Zero>, Scale, Transposed>
    : ScaledSide<typename Side<X, false, Transposed>::Plain, Scale,
                 typename Side<Zero, false, Transposed>::Plain> {};
template <class X, class Scale, bool Transposed>
struct TimesScale<Call<functions::Transpose, X>, Scale, Transposed>
    : TimesScale<X, Scale, !Transposed> {};
/// @endcond

/// How many `per_block` scales the factor @p T is multiplied by.
template <class T>
inline constexpr int scales_in = 0;
/// Whether @p T is a `per_block`, or its transpose.
template <class T>
concept Scales = BlockOperand<typename Side<T>::Matrix> && std::is_void_v<typename Side<T>::Picker>;
/// @cond
template <class F, class... Arguments>
inline constexpr int scales_in<Call<F, Arguments...>> =
    (0 + ... + (scales_in<Arguments> + (std::is_same_v<F, functions::Times> && Scales<Arguments>)));

template <class X, class Y, bool Conjugate, bool Transposed>
  requires(scales_in<Call<functions::Times, X, Y>> == 1 && (Scales<X> || Scales<Y>))
struct Side<Call<functions::Times, X, Y>, Conjugate, Transposed>
    : TimesScale<std::conditional_t<Scales<Y>, X, Y>,
                 typename Side<std::conditional_t<Scales<Y>, Y, X>, false, Transposed>::Plain,
                 Transposed> {};
/// @endcond

/// Whether the Side @p S, which may be void, is an operand.
template <class S>
    struct HasOperand : std::bool_constant < requires {
  requires IsOperand<typename S::Matrix>::value;
}>{};

/// The operands of some @p Sides.
template <class... Sides>
Types<typename Sides::Matrix...> operands_of(
    hana::basic_tuple<hana::basic_type<Sides>...> /*sides*/);

/// Whether @p T is a Matmul, and if so, its parts.
template <class T>
struct IsMatmul : std::false_type {};
/// Every Matmul is one.
template <class A, class B, bool Xor, class Own>
struct IsMatmul<Matmul<A, B, Xor, Own>> : std::true_type {
  /// Its left Side.
  using Left = typename Side<A>::Plain;
  /// Its right Side.
  using Right = typename Side<B>::Plain;
  /// The Depth or the Groups that it names, or void.
  using Named = Own;
  /// Its Depth, or void.
  using Length = std::conditional_t<IsDepth<Own>::value, Own, void>;
  /// Whether it is `xor_popcount`.
  static constexpr bool xor_bits = Xor;
  /// The operands that are its factors' scales and zeros.
  using Blocks =
      decltype(detail::operands_of(Filtered<Types<typename Left::Scale, typename Left::Zero,
                                                  typename Right::Scale, typename Right::Zero>,
                                            HasOperand>{}));
};

}  // namespace heddle::detail
