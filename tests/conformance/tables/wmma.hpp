/// @file
/// Each WMMA shape for each type, on the first generation that has it.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table wmma = Table{"wmma"}
  .on(Backend::sm70, Family::wmma, {
    {.layouts = "rcr", .wmma_shape = {16, 16, 16}, .unaligned = true, .thorough = true},
    {.types = {f16, f16, f16}, .layouts = "rrc", .sum = f16, .wmma_shape = {32, 8, 16}},
    {.layouts = "crr", .wmma_shape = {8, 32, 16}},
    {.types = {f16, f16, f16}, .layouts = "ccr", .sum = f16, .wmma_shape = {16, 16, 16}, .wide = true},
    {.layouts = "rrr", .wmma_shape = {32, 8, 16}, .wide = true},
    {.layouts = "crc", .sum = f16, .wmma_shape = {8, 32, 16}, .wide = true},
  })
  .on(Backend::sm75, Family::wmma, {
    {.types = {s8, s8, s32}, .layouts = "rrr", .wmma_shape = {16, 16, 16}},
    {.types = {u8, u8, s32}, .layouts = "rcc", .wmma_shape = {32, 8, 16}},
    {.types = {s4, s4, s32}},
    {.types = {b1, b1, s32}, .product = xor_popcount},
    {.types = {s8, s8, s8}, .layouts = "ccr", .wmma_shape = {32, 8, 16}, .wide = true},
    {.types = {s8, s8, bf16}, .formula = product, .wmma_shape = {8, 32, 16}, .thorough = true, .wide = true},
    {.types = {u8, u8, s32}, .layouts = "crr", .wmma_shape = {16, 16, 16}, .wide = true},
    {.types = {u8, u8, u8}, .layouts = "CRC", .wmma_shape = {8, 32, 16}, .wide = true},
    {.types = {u4, u4, s32}, .wide = true},
  })
  .on(Backend::sm80, Family::wmma, {
    {.types = {bf16, bf16, f32}, .layouts = "ccc", .wmma_shape = {16, 16, 16}, .stages = 4},
    {.types = {bf16, bf16, bf16}, .layouts = "ccr", .wmma_shape = {32, 8, 16}, .warps = {2, 1, 2}},
    {.types = {bf16, bf16, f32}, .layouts = "crc", .wmma_shape = {8, 32, 16}, .split_k = 3, .wide = true},
    {.split_k = 4, .serial = true, .wide = true},
    {.tile = {128, 128, 64}, .long_k = true, .wide = true},
    {.tile = {128, 256, 32}, .invariant = true, .wide = true},
    {.sweep = 2},
  }).and_wider(5);
// clang-format on

}  // namespace conformance::tables
