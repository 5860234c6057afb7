/// @file
/// Reading elements of any type, and drawing them at random.
#pragma once

#include <heddle/benchmark/options.hpp>
#include <heddle/benchmark/point.hpp>
#include <heddle/benchmark/random.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cmath>

namespace heddle::detail::bench {

/// Element number @p i of an array of @p T.
template <class T>
HEDDLE_HOST_DEVICE T& at(void* data, Index i) {
  return static_cast<T*>(data)[i];
}

/// The element of @p tensor at @p place.
HEDDLE_HOST_DEVICE Value read(const Tensor& tensor, Place place) {
  void* const data = tensor.data;
  if (tensor.picks != nullptr) place.row = tensor.picks[place.row];
  const Index i = tensor.offset(place);
  const auto real = [](auto x) { return Value{static_cast<double>(x), 0}; };
  const auto nibble = [&] { return (at<std::uint8_t>(data, i / 2) >> (i % 2 * 4)) & 15; };
  const auto tiny = [](int code) {  // A sign, two bits of exponent and one of mantissa.
    const int exponent = code >> 1 & 3, mantissa = code & 1;
    const int quarters = exponent == 0 ? 2 * mantissa : (2 + mantissa) << exponent;
    return code < 8 ? quarters / 4.0 : quarters / -4.0;
  };
  const auto power = [](int code) {
    return code == 255 ? std::nan("") : std::ldexp(1.0, code - 127);
  };
  // clang-format off
  switch (tensor.type) {
    case Type::f16:  return real(__half2float(at<__half>(data, i)));
    case Type::bf16: return real(__bfloat162float(at<__nv_bfloat16>(data, i)));
    case Type::e4m3: return real(static_cast<float>(at<__nv_fp8_e4m3>(data, i)));
    case Type::e5m2: return real(static_cast<float>(at<__nv_fp8_e5m2>(data, i)));
    case Type::f32:  return real(at<float>(data, i));
    case Type::f64:  return real(at<double>(data, i));
    case Type::c32:  return {at<float>(data, 2 * i), at<float>(data, 2 * i + 1)};
    case Type::c64:  return {at<double>(data, 2 * i), at<double>(data, 2 * i + 1)};
    case Type::e8m0: return real(power(at<std::uint8_t>(data, i)));
    case Type::e2m1: return real(tiny(nibble()));
    case Type::s8:   return real(at<std::int8_t>(data, i));
    case Type::u8:   return real(at<std::uint8_t>(data, i));
    case Type::s32:  return real(at<std::int32_t>(data, i));
    case Type::s4:   return real(nibble() < 8 ? nibble() : nibble() - 16);
    case Type::u4:   return real(nibble());
    case Type::b1:   return real((at<std::uint8_t>(data, i / 8) >> (i % 8)) & 1);
  }
  // clang-format on
  return {};
}

/// The value of kind @p data that the random @p bits stand for.
HEDDLE_HOST_DEVICE double draw(Data data, std::uint64_t bits) {
  const double unit = (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
  if (data == Data::positive) return unit;
  if (data == Data::uniform) return 2 * unit - 1;
  if (data == Data::integers) return std::floor(5 * unit) - 2;
  const double angle =
      static_cast<double>(random_bits(bits, 0) >> 12) * 0x1p-52 * 6.283185307179586;
  return std::sqrt(-2 * std::log(unit)) * std::cos(angle);  // Box and Muller's transform.
}

/// What an operand is to a factor.
enum class Purpose : std::uint8_t { elements, scales, zeros };

/// About the largest magnitude that Fill gives to the elements of a factor of @p type.
HEDDLE_HOST_DEVICE constexpr double reach_of(Type type) {
  if (is_packed(type)) return 8;
  return is_integer(type) ? 128 : 1;
}

/// Fills an array with random values, one word a call: a real number, or a byte of a packed type.
struct Fill {
  void* array;         ///< The array.
  Type type;           ///< Of its elements.
  bool halves;         ///< Whether to round values to f16 first.
  Data data;           ///< The values' distribution.
  std::uint64_t seed;  ///< Picks the values.
  Index indices;  ///< If it is not 0, the values are whole and uniform in [0, indices) instead.
  Purpose purpose = Purpose::elements;  ///< What the values are for.
  Type factor = Type::f32;  ///< For scales and zeros, the type of their factor's elements.

  /// The width of a word.
  [[nodiscard]] int word_bytes() const {
    return most(facts_of(type).bits / (is_complex(type) ? 16 : 8), 1);
  }

  /// The scale that the random @p bits stand for. It brings the factor's values to about (-1, 1),
  /// and varies enough that another block's would show.
  [[nodiscard]] HEDDLE_HOST_DEVICE double scale(std::uint64_t bits) const {
    if (data == Data::integers) return static_cast<double>(1 + bits % 2);
    return std::exp2(draw(Data::uniform, bits)) / reach_of(factor);
  }

  /// The zero that they stand for. It is near the middle of the factor's elements.
  [[nodiscard]] HEDDLE_HOST_DEVICE double zero(std::uint64_t bits) const {
    const double middle = factor == Type::u4 ? 8 : 0;
    if (data == Data::integers) return middle + draw(data, bits);
    const double spread = most(reach_of(factor) / 4, is_integer(type) ? 1 : 0);
    const double x = (factor == Type::u8 ? 64 : middle) + spread * draw(Data::uniform, bits);
    return is_integer(type) ? std::rint(x) : x;
  }

  /// Writes word number @p i.
  HEDDLE_HOST_DEVICE void operator()(Index i) const {
    const std::uint64_t bits = random_bits(seed, i);
    double x = draw(data, bits);
    if (halves) x = __half2float(__float2half_rn(static_cast<float>(x)));
    if (is_integer(type) && data != Data::integers) x = std::rint(127 * most(least(x, 1), -1));
    if (indices != 0) x = static_cast<double>(bits % static_cast<std::uint64_t>(indices));
    if (purpose != Purpose::elements) x = purpose == Purpose::scales ? scale(bits) : zero(bits);
    const auto exponent = [x] {
      return static_cast<std::uint8_t>(127 + std::rint(std::log2(most(std::fabs(x), 0x1p-8))));
    };
    const auto single = static_cast<float>(x);
    // clang-format off
    switch (type) {
      case Type::f16:  at<__half>(array, i) = __float2half_rn(single); break;
      case Type::bf16: at<__nv_bfloat16>(array, i) = __float2bfloat16_rn(single); break;
      case Type::e4m3: at<__nv_fp8_e4m3>(array, i) = __nv_fp8_e4m3(single); break;
      case Type::e5m2: at<__nv_fp8_e5m2>(array, i) = __nv_fp8_e5m2(single); break;
      case Type::f32:
      case Type::c32:  at<float>(array, i) = single; break;
      case Type::f64:
      case Type::c64:  at<double>(array, i) = x; break;
      case Type::e8m0: at<std::uint8_t>(array, i) = exponent(); break;
      case Type::s8:   at<std::int8_t>(array, i) = static_cast<std::int8_t>(x); break;
      case Type::u8:   at<std::uint8_t>(array, i) = static_cast<std::uint8_t>(std::fabs(x)); break;
      case Type::s32:  at<std::int32_t>(array, i) = static_cast<std::int32_t>(x); break;
      case Type::e2m1:
      case Type::s4:
      case Type::u4:
      case Type::b1:   at<std::uint8_t>(array, i) = static_cast<std::uint8_t>(bits); break;
    }
    // clang-format on
  }
};

}  // namespace heddle::detail::bench
