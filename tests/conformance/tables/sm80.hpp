/// @file
/// Ampere's instructions, all eight layout triples, and each way to slice k.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table sm80 = Table{"sm80"}
  .on(Backend::sm80, Family::mma, {
    {.layouts = "rcr", .stages = 3, .unaligned = true, .long_k = true, .thorough = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrr", .formula = bias_relu, .tile = {64, 128}, .raster = 2},
    {.types = {f16, f16, f16}, .layouts = "crr", .tile = {128, 64}, .split_k = 8, .thorough = true},
    {.tile = chosen, .unaligned = true, .invariant = true},
    {.types = {bf16, bf16, bf16}, .layouts = "ccr", .tile = {32, 32, 32}, .warps = {2, 1}, .stages = 3, .unaligned = true, .thorough = true},
    {.layouts = "rrr", .tile = {16, 32, 128}, .warps = {1, 2, 4}, .stages = 2, .unaligned = true, .wide = true},
    {.invariant = true},
    {.layouts = "rcc", .split_k = 12, .invariant = true},
    {.layouts = "ccr", .split_k = 16, .serial = true, .thorough = true},
    {.types = {f16, f16, f16}, .layouts = "rcc", .sum = f16, .tile = {64, 64, 64}, .warps = {2, 1, 2}},
    {.types = {f32, f32, f32}, .layouts = "rrc", .precision = tf32},
    {.types = {f64, f64, f64}, .layouts = "crc"},
    {.types = {c64, c64, c64}, .layouts = "ccc", .product = conj_a, .tile = {32, 32, 8}},
    {.types = {c32, c32, c32}, .product = conj_both, .precision = tf32},
    {.types = {s8, s8, bf16}, .formula = product, .thorough = true},
    {.types = {u8, u8, s32}, .layouts = "crr"},
    {.types = {s4, s4, u4}, .formula = clamped, .unaligned = true},
    {.types = {b1, b1, s32}},
    {.tile = {32, 32, 96}, .warps = {1, 1, 2}, .split_k = 2, .serial = true, .long_k = true},
    {.layouts = "rrc", .tile = {128, 64}, .wide = true},
    {.tile = {128, 256, 64}, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "rrc", .precision = tf32, .tile = chosen, .unaligned = true, .invariant = true, .wide = true},
    {.types = {c32, c32, c32}, .precision = tf32, .split_k = 3, .serial = true, .unaligned = true, .invariant = true, .wide = true},
    {.layouts = "crc", .tile = {64, 128}, .unaligned = true, .wide = true},
    {.layouts = "ccc", .tile = {128, 256, 64}, .stages = 3, .wide = true},
    {.layouts = "rcc", .tile = {32, 32, 128}, .warps = {1, 1, 4}, .split_k = 16, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "crr", .precision = tf32, .unaligned = true, .wide = true},
    {.types = {f64, f64, f64}, .split_k = 2, .serial = true, .unaligned = true, .wide = true},
    {.types = {c32, c32, c32}, .layouts = "crc", .product = conj_b, .precision = tf32, .wide = true},
    {.types = {s8, u8, s8}, .layouts = "CRC", .wide = true},
    {.types = {u8, s8, s32}, .layouts = "RCR", .unaligned = true, .wide = true},
    {.types = {s4, u4, s32}, .layouts = "CRC", .wide = true},
    {.types = {u4, s4, s4}, .layouts = "rcc", .formula = product, .split_k = 2, .wide = true},
    {.types = {u4, u4, s32}, .wide = true},
    {.types = {b1, b1, s32}, .product = xor_popcount, .unaligned = true, .wide = true},
    {.types = {s8, s8, s32}, .sweep = 5, .wide = true},
  }).and_wider(2)
  .on(Backend::sm80, Family::mma, {
    {.types = {bf16, bf16, f32}, .sweep = 6},
    {.sweep = 7},
  }).and_wider(8);
// clang-format on

}  // namespace conformance::tables
