/// @file
/// Every type without tensor cores, through the loaders of each generation.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table simt = Table{"simt"}
  .on(Backend::sm70, Family::simt, {
    {.types = {f64, f64, f64}, .layouts = "ccc"},
    {.types = {bf16, bf16, f32}, .layouts = "rrc"},
    {.types = {s8, s8, s32}, .layouts = "rcr"},
    {.types = {c32, c32, c32}, .layouts = "crc", .product = conj_a, .invariant = true},
    {.types = {f32, f32, f32}, .layouts = "rcc", .unaligned = true, .wide = true},
    {.types = {u8, s8, s32}, .layouts = "crr", .wide = true},
  })
  .on(Backend::sm75, Family::simt, {
    {.types = {e4m3, e5m2, e4m3}, .layouts = "crr"},
    {.types = {s32, s32, s32}, .layouts = "rcc"},
    {.types = {e5m2, e4m3, f32}, .layouts = "rcr", .wide = true},
    {.types = {s8, u8, u8}, .layouts = "CRC", .wide = true},
  })
  .on(Backend::sm80, Family::simt, {
    {.types = {f32, f32, f32}, .layouts = "rrr", .unaligned = true, .thorough = true},
    {.types = {f16, f16, f16}, .layouts = "ccr", .warps = {2, 1, 2}},
    {.types = {c64, c64, c64}, .layouts = "rcr", .product = conj_b, .tile = {32, 32, 8}},
    {.types = {u8, u8, s32}, .layouts = "rrr", .wide = true},
    {.types = {s8, s8, bf16}, .formula = product, .thorough = true, .wide = true},
    {.types = {c32, c32, c32}, .layouts = "rrr", .product = conj_both, .split_k = 3, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .split_k = 4, .serial = true, .wide = true},
    {.types = {c32, c32, c32}, .tile = {32, 32, 8}, .long_k = true, .wide = true},
    {.types = {f32, f32, f32}, .tile = chosen, .unaligned = true, .invariant = true, .long_k = true, .wide = true},
    {.types = {f32, f32, f32}, .sweep = 1},
  }).and_wider(5);
// clang-format on

}  // namespace conformance::tables
