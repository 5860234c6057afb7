/// @file
/// Volta's m8n8k4 has a form for each pair of layouts and each accumulator.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table sm70 = Table{"sm70"}
  .on(Backend::sm70, Family::mma, {
    {.layouts = "rcr", .unaligned = true, .thorough = true},
    {.layouts = "rrr", .tile = {64, 128}, .stages = 1},
    {.types = {f16, f16, f16}, .layouts = "crr", .sum = f16, .tile = {128, 64}},
    {.types = {f16, f16, f16}, .layouts = "ccr", .formula = bias_relu, .warps = {2, 1, 2}},
    {.layouts = "rcc", .sum = f16, .tile = {64, 128}, .wide = true},
    {.layouts = "rrc", .sum = f16, .tile = {128, 64}, .split_k = 3, .wide = true},
    {.layouts = "crc", .split_k = 4, .serial = true, .wide = true},
    {.layouts = "ccc", .sum = f16, .unaligned = true, .wide = true},
    {.types = {f16, f16, bf16}, .formula = product, .thorough = true, .wide = true},
    {.tile = chosen, .wide = true},
    {.layouts = "crc", .tile = chosen, .unaligned = true, .invariant = true, .long_k = true, .wide = true},
    {.tile = {128, 128, 96}, .wide = true},
    {.sweep = 3},
  }).and_wider(5);
// clang-format on

}  // namespace conformance::tables
