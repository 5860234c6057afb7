/// @file
/// From narrow numbers to the pairs of 16-bit floats that tensor cores take, without conversions.
///
/// A small integer that is written into the mantissa of a constant adds itself to that constant:
/// the f16 with the bits 0x6400 is 1024, and 0x6405 is 1029. A small float becomes a larger one by
/// moving its fields into place, and making up for the exponent's bias by one multiplication.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/mma.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends {

/// Arithmetic on registers that hold two values of @p W. Each result is rounded by itself.
/// @ingroup tile
template <Float16 W>
struct Pairs {
  static constexpr bool half = std::is_same_v<W, f16>;            ///< Whether they are f16.
  using Two = std::conditional_t<half, __half2, __nv_bfloat162>;  ///< CUDA's type for them.

  /// @p a - @p b.
  HEDDLE_DEVICE static std::uint32_t minus(std::uint32_t a, std::uint32_t b) {
    return detail::bit_cast<std::uint32_t>(
        __hsub2_rn(detail::bit_cast<Two>(a), detail::bit_cast<Two>(b)));
  }
  /// @p a * @p b.
  HEDDLE_DEVICE static std::uint32_t times(std::uint32_t a, std::uint32_t b) {
    return detail::bit_cast<std::uint32_t>(
        __hmul2_rn(detail::bit_cast<Two>(a), detail::bit_cast<Two>(b)));
  }
  /// The floats in @p pair.
  HEDDLE_DEVICE static Array<float, 2> floats(std::uint32_t pair) {
    return detail::convert_each<float>(detail::bit_cast<Array<W, 2>>(pair));
  }
  /// The pair that is nearest to @p values.
  HEDDLE_DEVICE static std::uint32_t nearest(const Array<float, 2>& values) {
    return detail::bit_cast<std::uint32_t>(detail::convert_each<W>(values));
  }
};

/// Widens narrow elements of @p T to the 16-bit float @p W, two at a time and exactly.
///
/// For an integer that takes two steps: `pair` places the bits, and `centre` takes off the constant
/// along with any zero.
/// @ingroup tile
template <class T, class W>
class Widening {
  static constexpr bool half = std::is_same_v<W, f16>;
  static constexpr std::uint32_t both = 0x10001;  // Times a 16-bit constant, it gives two of that.
  // To flip the top bit of a signed integer adds 8 or 128 to it, and leaves no negative ones.
  static constexpr std::uint32_t top_bit = OneOf<T, s4, std::int8_t> ? 1U << (bits_of<T> - 1) : 0;
  static constexpr std::uint32_t f16_64 = 0x5400;
  static constexpr std::uint32_t f16_1024 = 0x6400;
  static constexpr std::uint32_t bf16_128 = 0x4300;
  // A byte's upper nibble does not fit bf16's seven bits of mantissa. But the 256 least bit
  // patterns are evenly spaced, in steps of 2^-133, and one multiply-add can both raise and centre
  // them.
  static constexpr bool subnormal = Int4<T> && !half;

  // What `pair` makes of an element of 0.
  static constexpr std::uint32_t bias = [] {
    if (!Integer<T>) return 0U;
    if (Int4<T>) return (half ? f16_64 << 16 | f16_1024 : 0) | top_bit << 20 | top_bit;
    if (half) return (f16_1024 | top_bit) * both;
    return top_bit != 0 ? 0 : (0x8000 | bf16_128) * both;
  }();

 public:
  /// Eight neighbouring elements.
  using Eight = Array<std::uint32_t, bits_of<T> / 4>;

  /// Whether the results of `pair` are the values already.
  static constexpr bool centred = bias == 0 && !subnormal;
  /// What the results of `centre` must be multiplied by. No bf16 is large enough to spare that.
  static constexpr float rest = subnormal ? 64 : 1;

  /// Pair number @p i of @p eight.
  HEDDLE_DEVICE static std::uint32_t pair(const Eight& eight, int i) {
    const auto number = static_cast<std::uint32_t>(i);
    if constexpr (!Packed<T>) {
      return from_bytes(eight[0], eight[1], 2 * number);
    } else if constexpr (Int4<T>) {
      // Each half gets the byte. The upper nibble stays where it is, and so counts sixteenfold.
      return ptx::and_xor(ptx::prmt(eight[0], 0, 0x4040 + 0x0101 * number), 0x00F0000F, bias);
    } else {
      return from_e2m1(ptx::prmt(eight[0], 0, 0x4440 + number));
    }
  }

  /// The same for bytes number @p first and the next of @p high : @p low.
  HEDDLE_DEVICE static std::uint32_t from_bytes(std::uint32_t low, std::uint32_t high,
                                                std::uint32_t first) {
    const std::uint32_t doubled = ptx::prmt(low, high, 0x1100 + 0x1111 * first);
    if constexpr (Float8<T>) {
      const std::uint32_t halves =
          std::is_same_v<T, e5m2> ? doubled & 0xFF00 * both
                                  : from_e4m3(ptx::prmt(low, high, 0x10 + 0x11 * first), doubled);
      return half ? halves : Pairs<W>::nearest(Pairs<f16>::floats(halves));
    } else if constexpr (half) {
      return ptx::and_xor(doubled, 0xFF * both, bias);
    } else {
      // bf16's mantissa has room for seven bits. The eighth doubles the constant that is taken off.
      return Pairs<W>::minus(
          ptx::and_xor(doubled, 0x7F * both, bf16_128 * both),
          ptx::and_xor(doubled, 0x80 * both, (bf16_128 | (top_bit ^ 0x80)) * both));
    }
  }

  /// What `centre` needs to know of a whole number as the @p zero.
  HEDDLE_DEVICE static std::uint32_t origin(float zero) {
    const float less = subnormal ? (0 - zero - top_bit) / rest : -zero;
    const std::uint32_t two = Pairs<W>::nearest({less, less});
    return subnormal ? two : Pairs<W>::minus(bias, two);
  }

  /// The same for no zero. 0xBE00 is -8 over `rest`.
  static constexpr std::uint32_t no_origin = subnormal ? (top_bit != 0 ? 0xBE00 * both : 0) : bias;

  /// The elements of a @p pair, less the zero that has @p origin, over `rest`.
  HEDDLE_DEVICE static std::uint32_t centre(std::uint32_t pair, std::uint32_t origin) {
    constexpr std::uint32_t raise = 0x7D007F00;  // 2^123 for the upper, and 2^127 for the lower.
    if constexpr (subnormal) {
      return ptx::fma_bf16x2(pair, raise, origin);
    } else {
      return Pairs<W>::minus(pair, origin);
    }
  }

 private:
  HEDDLE_DEVICE static std::uint32_t from_e2m1(std::uint32_t byte) {
    // One multiplication puts the upper nibble 16 bits above the lower, and shifts both.
    constexpr std::uint32_t apart = 0x1001;
    constexpr int shift = half ? 9 : 6;                       // To the mantissa's top bit.
    constexpr std::uint32_t rebias = half ? 0x7400 : 0x7E80;  // 2^14, or 2^126.
    const std::uint32_t signs = byte * (apart << 12) & 0x8000 * both;
    return Pairs<W>::times(ptx::and_xor(byte * (apart << shift), (7U << shift) * both, signs),
                           rebias * both);
  }

  // The f16 pair of two e4m3, given `together` in the low half and each `doubled` in its own.
  HEDDLE_DEVICE static std::uint32_t from_e4m3(std::uint32_t together, std::uint32_t doubled) {
    if (ptx::has_fp8_mma()) {
      return detail::bit_cast<std::uint32_t>(
          __nv_cvt_fp8x2_to_halfraw2(static_cast<__nv_fp8x2_storage_t>(together), __NV_E4M3));
    }
    constexpr std::uint32_t rebias = 0x5C00;  // 2^8.
    const std::uint32_t magnitudes = (doubled & 0x7F00 * both) >> 1;
    // Only NaN is all ones, and so carries into the exponent's top bit.
    const std::uint32_t with_nans =
        ptx::and_xor(magnitudes + 0x80 * both, 0x4000 * both, magnitudes);
    return Pairs<f16>::times(ptx::and_xor(doubled, 0x8000 * both, with_nans), rebias * both);
  }
};

/// Elements that are wide already stay as they are.
/// @ingroup tile
struct AsTheyAre {
  static constexpr bool centred = true;  ///< They are their values.
  static constexpr float rest = 1;       ///< Nothing is left to do.

  /// Pair number @p i of @p eight. Registers cannot be indexed by a variable.
  HEDDLE_DEVICE static std::uint32_t pair(const Array<std::uint32_t, 4>& eight, int i) {
    return i < 2 ? (i == 0 ? eight[0] : eight[1]) : (i == 2 ? eight[2] : eight[3]);
  }
};

}  // namespace heddle::backends
