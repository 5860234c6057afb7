/// @file
/// Turing's instructions.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table sm75 = Table{"sm75"}
  .on(Backend::sm75, Family::mma, {
    {.layouts = "rrr", .unaligned = true, .thorough = true},
    {.types = {f16, f16, f16}, .layouts = "crr", .sum = f16, .tile = {64, 128}, .stages = 1},
    {.types = {s8, s8, s8}, .layouts = "CRC", .side = f32},
    {.types = {s8, u8, u8}, .layouts = "crc"},
    {.types = {s4, u4, s4}, .layouts = "CRC", .formula = product},
    {.types = {u4, s4, s32}, .layouts = "rcc"},
    {.types = {b1, b1, s32}, .product = xor_popcount},
    {.types = {u8, s8, s32}, .layouts = "rrr", .unaligned = true, .wide = true},
    {.types = {u8, u8, s32}, .layouts = "ccr", .wide = true},
    {.types = {s4, s4, s32}, .unaligned = true, .wide = true},
    {.types = {u4, u4, u4}, .formula = clamped, .wide = true},
    {.types = {s8, s8, bf16}, .formula = product, .thorough = true, .wide = true},
    {.layouts = "rcr", .tile = {128, 64}, .warps = {2, 1, 2}, .wide = true},
    {.layouts = "rrc", .tile = {128, 64}, .split_k = 3, .wide = true},
    {.layouts = "ccc", .tile = {64, 128}, .split_k = 4, .serial = true, .wide = true},
    {.layouts = "ccr", .tile = chosen, .wide = true},
    {.tile = chosen, .unaligned = true, .invariant = true, .wide = true},
    {.sweep = 4},
  }).and_wider(5);
// clang-format on

}  // namespace conformance::tables
