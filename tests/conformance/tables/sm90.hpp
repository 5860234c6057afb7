/// @file
/// Hopper's instructions with pinned tiles.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table sm90 = Table{"sm90"}
  .on(Backend::sm90, Family::wgmma, {
    {.layouts = "rcr", .unaligned = true, .thorough = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrr", .formula = bias_relu, .tile = {128, 256}, .cluster = {2, 1}},
    {.types = {f16, f16, f16}, .layouts = "crr", .tile = {64, 128}, .split_k = 8},
    {.types = {bf16, bf16, f32}, .layouts = "ccr", .tile = {128, 64}, .split_k = 16, .serial = true},
    {.types = {f32, f32, f32}, .precision = tf32},
    {.types = {s8, s8, bf16}, .formula = product, .thorough = true},
    {.types = {e4m3, e5m2, f32}},
    {.types = {bf16, bf16, f32}, .tile = {64, 64}, .unaligned = true, .invariant = true, .long_k = true},
    {.formula = banded_twice, .tile = {64, 64}},
    {.types = {f32, f16, f32}, .precision = split_f16, .long_k = true},
    {.types = {f16, f16, f16}, .layouts = "rcc", .sum = f16, .cluster = {1, 2}},
    {.types = {bf16, bf16, bf16}, .tile = {128, 256}, .cluster = {2, 2}, .wide = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrcr", .formula = gated, .unaligned = true, .wide = true},
    {.types = {bf16, bf16, bf16}, .formula = gated, .tile = {128, 80}, .thorough = true},
    {.layouts = "crc", .formula = chains, .tile = {64, 128}, .wide = true},
    {.layouts = "ccc", .formula = indexed, .tile = {128, 64}, .wide = true},
    {.formula = banded, .split_k = 3, .thorough = true, .wide = true},
    {.formula = curves, .split_k = 4, .serial = true, .thorough = true, .wide = true},
    {.types = {s8, u8, s8}, .side = f32, .unaligned = true, .wide = true},
    {.types = {u8, s8, s32}, .layouts = "rcc"},
    {.types = {u8, u8, s32}, .wide = true},
    {.types = {e4m3, e4m3, e4m3}, .unaligned = true, .wide = true},
    {.types = {e5m2, e4m3, f16}, .layouts = "rcc", .wide = true},
    {.types = {e5m2, e5m2, f32}, .split_k = 2, .wide = true},
    {.types = {f16, f32, f32}, .layouts = "rrr", .precision = split_f16, .split_k = 3, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "ccc", .precision = split_f16, .unaligned = true, .wide = true},
    {.types = {f32, f16, f32}, .layouts = "crr", .precision = split_tf32, .wide = true},
    {.types = {f16, f32, f32}, .layouts = "rcr", .precision = split_tf32, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "rcc", .precision = split_tf32, .wide = true},
    {.types = {bf16, bf16, f32}, .sweep = 9},
  }).and_wider(10)
  .on(Backend::sm90, Family::wgmma, {
    {.layouts = "rrr", .tile = {64, 128}, .split_k = 1, .wide = true},
  }).and_other_layouts()
  .on(Backend::sm90, Family::any, {
    {.types = {f64, f64, f64}, .layouts = "ccc"},
    {.types = {c64, c64, c64}, .product = conj_b, .tile = {32, 32, 16}, .wide = true},
    {.types = {s8, s8, s32}, .layouts = "crr", .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "rrr", .precision = tf32, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "crr", .precision = split_f16, .tile = {64, 64}, .unaligned = true, .wide = true},
    {.types = {f32, f16, f32}, .layouts = "ccc", .precision = split_tf32, .tile = {64, 64}, .wide = true},
  });
// clang-format on

}  // namespace conformance::tables
