/// @file
/// The product that a kernel computes, as a type.
#pragma once

#include <heddle/core/elements.hpp>
#include <heddle/core/layouts.hpp>

namespace heddle::backends {

/// One factor of the product. Kernels see both alike, as mn x k: b is taken transposed.
/// @tparam Conjugate  whether the product uses the complex conjugate
/// @ingroup tile
template <class T, class L, bool Conjugate = false>
struct Factor {
  using Element = T;                                       ///< The element type.
  using Layout = L;                                        ///< The layout of the mn x k matrix.
  static constexpr bool along_k = L::along == Along::row;  ///< Whether it is contiguous in k.
  static constexpr bool conjugate = Conjugate;             ///< Whether to conjugate it.
};

/// How `float` factors may use tensor cores.
enum class Precision : std::uint8_t {
  full,       ///< Not at all.
  tf32,       ///< Rounded to tf32.
  split_f16,  ///< As the sum of two f16 values.
  split_tf32  ///< As the sum of two tf32 values.
};

/// The product that a kernel computes: all that the choice of an instruction depends on.
/// @tparam FactorA, FactorB  the Factor on each side
/// @tparam Xor               whether `b1` factors count differing bits
/// @ingroup tile
template <class FactorA, class FactorB, class SumType, Precision Mode = Precision::full,
          bool Xor = false>
struct Product {
  using Left = FactorA;                         ///< The left Factor.
  using Right = FactorB;                        ///< The right Factor.
  using A = typename FactorA::Element;          ///< The left factor's elements.
  using B = typename FactorB::Element;          ///< The right factor's elements.
  using Sum = SumType;                          ///< The accumulator's type.
  static constexpr Precision precision = Mode;  ///< How `float` may use tensor cores.
  static constexpr bool xor_bits = Xor;         ///< Whether `b1` counts differing bits.

  /// The product that gives the transpose.
  using Exchanged = Product<FactorB, FactorA, SumType, Mode, Xor>;

  /// Whether both factors hold @p T and the accumulator is one of @p Sums.
  template <class T, class... Sums>
  static constexpr bool is = std::is_same_v<A, T> && std::is_same_v<B, T> && OneOf<Sum, Sums...>;
  /// Whether both factors are 8-bit integers, of any signs.
  static constexpr bool int8 = Int8<A> && Int8<B> && std::is_same_v<Sum, std::int32_t>;
  /// Whether both factors are 4-bit integers, of any signs.
  static constexpr bool int4 = Int4<A> && Int4<B> && std::is_same_v<Sum, std::int32_t>;
  /// Whether both factors are 8-bit floats, of either format, that are summed in `float`.
  static constexpr bool fp8 = Float8<A> && Float8<B> && std::is_same_v<Sum, float>;
  /// Whether this is float x float, float x f16 or f16 x float under the clause @p wanted.
  static constexpr bool floats_under(Precision wanted) {
    return Mode == wanted && OneOf<A, float, f16> && OneOf<B, float, f16> && OneOf<float, A, B> &&
           std::is_same_v<Sum, float>;
  }
};

}  // namespace heddle::backends
