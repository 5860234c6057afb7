/// @file
/// The product that a kernel computes, as a type.
#pragma once

#include <heddle/core/elements.hpp>
#include <heddle/core/use.hpp>

namespace heddle::backends {

/// How a factor's elements become its values: (element - zero) * scale, with a scale and a zero for
/// each block of @p Across rows and @p Deep of k.
/// @tparam ScaleMatrix  the Factor that holds the scales
/// @tparam ZeroMatrix   the one that holds the zeros, or `int` or `float` for a literal, or Absent
/// @tparam Grouped      whether row groups share the factor out, so that tiles start at any row
/// @ingroup tile
template <class ScaleMatrix, class ZeroMatrix, int Across, int Deep, bool Grouped>
struct Scaling {
  using Scales = ScaleMatrix;            ///< Where the scales are.
  using Zeros = ZeroMatrix;              ///< Where the zeros are.
  static constexpr int across = Across;  ///< A block's rows.
  static constexpr int deep = Deep;      ///< Its depth.
  /// So many rows of a tile, from each multiple of it, are in the same block.
  static constexpr int alike = Across == 1 || Grouped ? 1 : 16;
};

/// One factor of the product. Kernels see both alike, as mn x k: b is taken transposed.
/// @tparam Conjugate  whether the product uses the complex conjugate
/// @tparam Indexed    whether an index picks its rows
/// @tparam Scaled     its Scaling, or Absent
/// @ingroup tile
template <class T, class L, bool Conjugate = false, bool Indexed = false, class Scaled = Absent>
struct Factor {
  using Element = T;                                       ///< The element type.
  using Layout = L;                                        ///< The layout of the mn x k matrix.
  static constexpr bool along_k = L::along == Along::row;  ///< Whether it is contiguous in k.
  static constexpr bool conjugate = Conjugate;             ///< Whether to conjugate it.
  static constexpr bool indexed = Indexed;                 ///< Whether an index picks its rows.
  using Blocks = Scaled;                                   ///< Its Scaling, or Absent.
  using Unscaled = Factor<T, L, Conjugate, Indexed>;       ///< Its elements alone.
};

/// Whether the Factor @p F, which may be Absent, has scales.
template <class F>
inline constexpr bool is_scaled = requires { typename F::Blocks::Scales; };

/// Whether it has zeros too.
template <class F>
inline constexpr bool has_zeros =
    requires { requires !std::is_same_v<typename F::Blocks::Zeros, Absent>; };

/// Whether an instruction on 16-bit floats needs it converted first.
template <class F>
inline constexpr bool is_coded = is_scaled<F> || Narrow<typename F::Element>;

/// Whether the Factor @p F has whole lines.
template <class F>
inline constexpr bool has_plain_lines = F::Layout::interleave == 0;
/// One that is Absent has no others.
template <>
inline constexpr bool has_plain_lines<Absent> = true;

/// Whether an index picks the rows of the Factor @p F, which may be Absent.
template <class F>
inline constexpr bool is_indexed = requires { requires F::indexed; };

/// How `float` factors may use tensor cores.
enum class Precision : std::uint8_t {
  full,       ///< Not at all.
  tf32,       ///< Rounded to tf32.
  split_f16,  ///< As the sum of two f16 values.
  split_tf32  ///< As the sum of two tf32 values.
};

/// A description's second product. Its elements are of the same types as the first's.
///
/// If the two share a factor, a stage holds the other two side by side, as twins, and one pass over
/// k makes both. If not, they take turns: the second's k follows the first's.
/// @tparam FactorA, FactorB  the Factor on each side, or Absent for one that it shares
/// @tparam Planes            the accumulators: 1 if the two products are only ever added
/// @ingroup tile
template <class FactorA = Absent, class FactorB = Absent, int Planes = 1>
struct SecondProduct {
  using Left = FactorA;   ///< Its own left Factor.
  using Right = FactorB;  ///< Its own right Factor.
  /// The same for the transpose.
  using Exchanged = SecondProduct<FactorB, FactorA, Planes>;

  static constexpr int planes = Planes;                              ///< The accumulators.
  static constexpr bool has_left = !std::is_same_v<Left, Absent>;    ///< Whether it has one.
  static constexpr bool has_right = !std::is_same_v<Right, Absent>;  ///< Whether it has one.
  static constexpr bool exists = has_left || has_right;   ///< Whether there is a second product.
  static constexpr bool in_turn = has_left && has_right;  ///< Whether the two take turns.
  static constexpr int lefts = has_left && !in_turn ? 2 : 1;    ///< Left factors in a stage.
  static constexpr int rights = has_right && !in_turn ? 2 : 1;  ///< Right factors in a stage.

  /// A bit for each accumulator that factor number @p i goes into: the first product's left and
  /// right ones are 0 and 1, and the second's own are 2 and 3.
  HEDDLE_HOST_DEVICE static constexpr int planes_of(int i) {
    const int second = 1 << (Planes - 1);
    return i >= 2 ? second : ((i == 0 ? has_left : has_right) ? 1 : 1 | second);
  }
};

/// The product that a kernel computes: all that the choice of an instruction depends on.
/// @tparam FactorA, FactorB  the Factor on each side
/// @tparam Xor               whether `b1` factors count differing bits
/// @tparam Other             the SecondProduct
/// @tparam Groups            what the members of the batch differ in
/// @ingroup tile
template <class FactorA, class FactorB, class SumType, Precision Mode = Precision::full,
          bool Xor = false, class Other = SecondProduct<>, Grouping Groups = Grouping::none>
struct Product {
  using Left = FactorA;                         ///< The left Factor.
  using Right = FactorB;                        ///< The right Factor.
  using A = typename FactorA::Element;          ///< The left factor's elements.
  using B = typename FactorB::Element;          ///< The right factor's elements.
  using Sum = SumType;                          ///< The accumulator's type.
  static constexpr Precision precision = Mode;  ///< How `float` may use tensor cores.
  static constexpr bool xor_bits = Xor;         ///< Whether `b1` counts differing bits.

  using Second = Other;  ///< The second product, if there is one.

  /// The product that gives the transpose.
  using Exchanged =
      Product<FactorB, FactorA, SumType, Mode, Xor, typename Other::Exchanged, Groups>;

  static constexpr Grouping groups = Groups;  ///< What the members of the batch differ in.
  /// Whether an index picks the rows of any factor.
  static constexpr bool indexed = is_indexed<Left> || is_indexed<Right> ||
                                  is_indexed<typename Other::Left> ||
                                  is_indexed<typename Other::Right>;
  /// Whether a factor has scales. Those of a second product are like the first's.
  static constexpr bool scaled = is_scaled<Left> || is_scaled<Right>;
  /// Whether it is one product of whole matrices, as they are.
  static constexpr bool simple = !Other::exists && Groups == Grouping::none && !indexed && !scaled;
  /// Whether no factor is interleaved.
  static constexpr bool plain = has_plain_lines<Left> && has_plain_lines<Right> &&
                                has_plain_lines<typename Other::Left> &&
                                has_plain_lines<typename Other::Right>;
  /// Whether both factors hold @p T, without scales, and the accumulator is one of @p Sums.
  template <class T, class... Sums>
  static constexpr bool is =
      std::is_same_v<A, T> && std::is_same_v<B, T> && OneOf<Sum, Sums...> && !scaled;
  /// Whether both factors are 8-bit integers, of any signs.
  static constexpr bool int8 = Int8<A> && Int8<B> && std::is_same_v<Sum, std::int32_t>;
  /// Whether both factors are 4-bit integers, of any signs.
  static constexpr bool int4 = Int4<A> && Int4<B> && std::is_same_v<Sum, std::int32_t>;
  /// Whether both factors are 8-bit floats, of either format, that are summed in `float`.
  static constexpr bool fp8 = Float8<A> && Float8<B> && std::is_same_v<Sum, float>;
  /// Whether this is float x float, float x f16 or f16 x float under the clause @p wanted.
  static constexpr bool floats_under(Precision wanted) {
    return Mode == wanted && OneOf<A, float, f16> && OneOf<B, float, f16> && OneOf<float, A, B> &&
           std::is_same_v<Sum, float> && !scaled;
  }

  /// The type to which scaled values are rounded: that of an f16 or bf16 factor that meets a narrow
  /// one or its like. In any other product they stay `float`.
  using Wide = std::conditional_t<Float16<A> && (Narrow<B> || std::is_same_v<A, B>), A,
                                  std::conditional_t<Float16<B> && Narrow<A>, B, float>>;
  /// Whether tensor cores can take it once its factors are widened to @p T. Past the end of k, they
  /// count on one of the factors to be 0.
  template <class T>
  static constexpr bool widens_to =
      std::is_same_v<Wide, T> && std::is_same_v<Sum, float> &&
      (is_coded<Left> || is_coded<Right>) && !(has_zeros<Left> && has_zeros<Right>);
  /// Whether both factors are narrow, and tensor cores can multiply their elements as they are. Any
  /// scales then apply to the sums.
  static constexpr bool narrow_pair =
      Narrow<A> && Narrow<B> && std::is_same_v<Sum, float> && !has_zeros<Left> && !has_zeros<Right>;
  /// The same product without its scales.
  using Unscaled = Product<typename Left::Unscaled, typename Right::Unscaled, SumType>;
};

}  // namespace heddle::backends
