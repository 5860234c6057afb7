/// @file
/// The CPU backend takes every type, layout and word.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table host = Table{"host"}
  .on(Backend::host, Family::any, {
    {.types = {f16, f16, f32}, .tile = chosen, .unaligned = true, .thorough = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrr", .formula = bias_relu, .tile = chosen, .unaligned = true},
    {.types = {f16, f16, f16}, .layouts = "rrcr", .unaligned = true},
    {.types = {f16, f16, f16}, .layouts = "rcc", .sum = f16, .split_k = 4},
    {.types = {e4m3, e5m2, e4m3}, .layouts = "crr", .unaligned = true},
    {.types = {e5m2, e4m3, e5m2}, .layouts = "crc", .unaligned = true},
    {.types = {f32, f32, f32}, .layouts = "ccr", .unaligned = true, .invariant = true, .long_k = true},
    {.types = {f64, f64, f64}, .layouts = "ccc", .unaligned = true},
    {.types = {c32, c32, c32}, .product = conj_a, .unaligned = true, .long_k = true},
    {.types = {c64, c64, c64}, .layouts = "ccc", .product = conj_b, .unaligned = true},
    {.types = {f32, f16, f32}, .precision = split_f16, .unaligned = true},
    {.types = {s8, s8, s8}, .layouts = "CRC", .side = f32, .unaligned = true},
    {.types = {s8, u8, u8}, .layouts = "RCR", .unaligned = true},
    {.types = {u8, u8, s32}, .unaligned = true},
    {.types = {s32, s32, s32}, .layouts = "rrr", .unaligned = true},
    {.types = {s4, u4, s4}, .layouts = "crc", .formula = product, .unaligned = true},
    {.types = {u4, s4, u4}, .layouts = "CRC", .formula = clamped, .unaligned = true},
    {.types = {b1, b1, s32}, .unaligned = true},
    {.types = {b1, b1, s32}, .layouts = "crr", .product = xor_popcount, .unaligned = true},
    {.layouts = "rcc", .formula = gated, .unaligned = true},
    {.formula = curves, .unaligned = true},
    {.types = {s8, s8, f32}, .formula = arithmetic, .addend = s32, .unaligned = true},
    {.layouts = "rcc", .formula = indexed, .unaligned = true},
    {.layouts = "rcc", .formula = banded_twice, .unaligned = true},
    {.formula = chains, .unaligned = true},
    {.types = {f16, f16, f64}, .formula = tenth, .unaligned = true},
  });
// clang-format on

}  // namespace conformance::tables
