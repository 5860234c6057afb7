#include "numbers.hpp"

#include "cluster.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace heddle::emulator {
namespace {

double from_f16(std::uint16_t bits) {
  static const auto table = [] {
    std::vector<float> values(1 << 16);
    for (int i = 0; i < 1 << 16; ++i) values[i] = __half2float(__half_raw{std::uint16_t(i)});
    return values;
  }();
  return table[bits];
}
double from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
double from_tf32(std::uint32_t bits) { return std::bit_cast<float>(bits & tf32_bits); }
double from_e5m2(std::uint8_t bits) { return from_f16(bits << 8); }
double from_e4m3(std::uint8_t bits) {
  const int exponent = bits >> 3 & 15;
  const int fraction = bits & 7;
  if (exponent == 15 && fraction == 7) return NAN;
  const double size =
      exponent == 0 ? std::ldexp(fraction, -9) : std::ldexp(8 + fraction, exponent - 10);
  return bits >= 128 ? -size : size;
}
template <class T>
double exactly(T value) {
  return value;
}

std::uint16_t to_f16(double sum) { return __half_raw(__double2half(sum)).x; }
/// Tensor cores cut a float sum towards zero, which biases a long one.
float to_f32(double sum) {
  const auto nearest = static_cast<float>(sum);
  const bool too_far = std::abs(nearest) > std::abs(sum) && !std::isinf(nearest);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(nearest) - (too_far ? 1 : 0));
}
std::int32_t to_s32(double sum) {
  return static_cast<std::int32_t>(static_cast<std::int64_t>(sum));
}

template <class Stored, double (*Decode)(Stored)>
void unpack(const void* registers, std::span<const int> places, double* matrix) {
  for (const char* from = static_cast<const char*>(registers); const int place : places) {
    Stored stored;
    std::memcpy(&stored, from, sizeof(stored));
    matrix[place] = Decode(stored);
    from += sizeof(stored);
  }
}

template <int Bits, bool Signed>
void unpack_fields(const void* registers, std::span<const int> places, double* matrix) {
  for (int i = 0; const int place : places) {
    const auto value = static_cast<int>(field(registers, i++, Bits));
    matrix[place] = Signed && value >= 1 << (Bits - 1) ? value - (1 << Bits) : value;
  }
}

template <auto Encode>
void pack(const double* matrix, std::span<const int> places, void* registers) {
  for (char* to = static_cast<char*>(registers); const int place : places) {
    const auto stored = Encode(matrix[place]);
    std::memcpy(to, &stored, sizeof(stored));
    to += sizeof(stored);
  }
}

constexpr Format formats[] = {
    {"f16", 16, unpack<std::uint16_t, from_f16>, pack<to_f16>},
    {"bf16", 16, unpack<std::uint16_t, from_bf16>, nullptr},
    {"tf32", 32, unpack<std::uint32_t, from_tf32>, nullptr},
    {"e4m3", 8, unpack<std::uint8_t, from_e4m3>, nullptr},
    {"e5m2", 8, unpack<std::uint8_t, from_e5m2>, nullptr},
    {"f32", 32, unpack<float, exactly>, pack<to_f32>},
    {"f64", 64, unpack<double, exactly>, pack<exactly<double>>},
    {"s32", 32, unpack<std::int32_t, exactly>, pack<to_s32>},
    {"s8", 8, unpack_fields<8, true>, nullptr},
    {"u8", 8, unpack_fields<8, false>, nullptr},
    {"s4", 4, unpack_fields<4, true>, nullptr},
    {"u4", 4, unpack_fields<4, false>, nullptr},
    {"b1", 1, unpack_fields<1, false>, nullptr},
};

}  // namespace

const Format& format_named(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  if (found == std::end(formats)) fail("no matrix instruction takes ", name);
  return *found;
}

double nearest_f16(double value) { return from_f16(to_f16(value)); }

std::int32_t dp4a(std::uint32_t a, bool a_signed, std::uint32_t b, bool b_signed,
                  std::int32_t sum) {
  const auto byte = [](std::uint32_t word, int i, bool is_signed) -> std::int64_t {
    const auto bits = static_cast<std::uint8_t>(word >> 8 * i);
    return is_signed && bits >= 128 ? bits - 256 : bits;
  };
  std::int64_t total = sum;
  for (int i = 0; i < 4; ++i) total += byte(a, i, a_signed) * byte(b, i, b_signed);
  return static_cast<std::int32_t>(total);
}

std::uint32_t prmt(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  std::uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    const auto byte = static_cast<std::uint32_t>(bytes >> 8 * (selector & 7) & 0xFF);
    const bool spreads_sign = (selector & 8) != 0;
    result |= (spreads_sign ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

std::uint32_t round_to_tf32(float x) {
  Block::running().require(800, "cvt.rna.tf32.f32");
  if (Block::running().cluster.grid.built_for >= 900) {
    return nearest_even_tf32(std::bit_cast<std::uint32_t>(x));
  }
  if (std::isnan(x)) return 0x7FFFFFFF & tf32_bits;
  return (std::bit_cast<std::uint32_t>(x) + 0x1000) & tf32_bits;
}

}  // namespace heddle::emulator
