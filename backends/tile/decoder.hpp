/// @file
/// From the elements of a narrow or scaled factor to its values.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/tile/product.hpp>
#include <heddle/backends/tile/widening.hpp>

namespace heddle::backends {

/// Whether arithmetic in @p W gives the values of the scaled Factor @p F with just one rounding:
/// whether the scale, and each element less its zero, are exact in it.
template <class F, class W>
constexpr bool scales_exactly() {
  using T = typename F::Element;
  using Scale = typename F::Blocks::Scales::Element;
  using Zeros = typename F::Blocks::Zeros;
  if (!Float16<W> || !(std::is_same_v<Scale, W> || (OneOf<Scale, e8m0> && OneOf<W, bf16>)))
    return false;
  if constexpr (OneOf<Zeros, Absent, int, float>) {
    return OneOf<Zeros, Absent> || (OneOf<Zeros, int> && Integer<T>);
  } else {
    using Zero = typename Zeros::Element;
    return Integer<T> && (Int4<Zero> ? Int4<T> || OneOf<W, f16>
                                     : Int8<Zero> && (OneOf<W, f16> || std::is_same_v<Zero, T>));
  }
}

/// Works out (element - zero) * scale for the Factor @p F, rounded once to @p W.
///
/// Whoever loads a block's scale and zero makes an `Entry` of them, so that the warps that multiply
/// find them ready for use, whatever their types and layouts were. Where that is exact, an entry
/// holds pairs of @p W, and two values take two instructions. Otherwise it holds floats.
/// @tparam W  f16 or bf16, or `float` for an entry that others apply
/// @ingroup tile
template <class F, class W>
class Decoder {
  using T = typename F::Element;
  static constexpr bool in_pairs = [] {
    if constexpr (is_scaled<F>) return backends::scales_exactly<F, W>();
    return false;
  }();
  using Wide = std::conditional_t<Narrow<T> && Float16<W>, Widening<T, W>, AsTheyAre>;

 public:
  /// A block's scale, and then any zero.
  using Entry = Array<std::conditional_t<in_pairs, std::uint32_t, float>, has_zeros<F> ? 2 : 1>;
  /// Eight neighbouring elements.
  using Eight = Array<std::uint32_t, bits_of<T> / 4>;

  /// The Entry of a block's @p scale and @p zero.
  HEDDLE_DEVICE static Entry entry(float scale, [[maybe_unused]] float zero) {
    Entry made;
    if constexpr (in_pairs) {
      made[0] = Pairs<W>::nearest({scale * Wide::rest, scale * Wide::rest});
      if constexpr (has_zeros<F>) made[1] = Wide::origin(zero);
    } else {
      made[0] = scale;
      if constexpr (has_zeros<F>) made[1] = zero;
    }
    return made;
  }

  /// The Entry of the row that is @p down from the one whose own is at @p first in a ScaleTable.
  /// That row is a multiple of 16, and @p down is less than @p Rows.
  template <int Rows = 16>
  HEDDLE_DEVICE static Entry read_entry([[maybe_unused]] const char* first,
                                        [[maybe_unused]] int down) {
    if constexpr (is_scaled<F>) {
      constexpr int alike = F::Blocks::alike;
      return ptx::load_shared<Entry>(first +
                                     (Rows <= alike ? 0 : down / alike) * int{sizeof(Entry)});
    } else {
      return {};
    }
  }

  /// The values of pair number @p i of @p eight, in a block that has @p entry.
  HEDDLE_DEVICE static std::uint32_t pair(const Eight& eight, int i, const Entry& entry) {
    std::uint32_t two = Wide::pair(eight, i);
    if constexpr (in_pairs && has_zeros<F>) {
      two = Wide::centre(two, entry[1]);
    } else if constexpr (!Wide::centred) {
      two = Wide::centre(two, Wide::no_origin);
    }
    if constexpr (in_pairs) {
      return Pairs<W>::times(two, entry[0]);
    } else if constexpr (is_scaled<F>) {
      const Array<float, 2> elements = Pairs<W>::floats(two);
      return Pairs<W>::nearest(
          {value(elements[0] * Wide::rest, entry), value(elements[1] * Wide::rest, entry)});
    } else {
      return Wide::rest == 1 ? two
                             : Pairs<W>::times(two, Pairs<W>::nearest({Wide::rest, Wide::rest}));
    }
  }

  /// The value of one @p element, before it is rounded, by an @p entry of floats.
  HEDDLE_DEVICE static float value(float element, const Entry& entry) {
    if constexpr (has_zeros<F>) element -= entry[1];
    return is_scaled<F> ? element * entry[0] : element;
  }
};

}  // namespace heddle::backends
