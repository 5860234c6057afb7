/// @file
/// Float factors on tensor cores with error correction, before Hopper.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table split = Table{"split"}
  .on(Backend::sm70, Family::any, {
    {.types = {f32, f16, f32}, .layouts = "ccc", .precision = split_f16},
    {.types = {f32, f32, f32}, .layouts = "rcr", .precision = split_f16, .wide = true},
    {.types = {f16, f32, f32}, .layouts = "crr", .precision = split_f16, .wide = true},
  })
  .on(Backend::sm75, Family::any, {
    {.types = {f16, f32, f32}, .layouts = "rrr", .precision = split_f16},
    {.types = {f32, f32, f32}, .layouts = "crc", .precision = split_f16, .wide = true},
    {.types = {f32, f16, f32}, .layouts = "rcr", .precision = split_f16, .wide = true},
  })
  .on(Backend::sm80, Family::any, {
    {.types = {f32, f32, f32}, .layouts = "rcr", .precision = split_f16},
    {.types = {f32, f16, f32}, .layouts = "crr", .precision = split_tf32},
    {.types = {f32, f32, f32}, .layouts = "rrc", .precision = split_tf32, .split_k = 3},
    {.types = {f32, f16, f32}, .layouts = "ccc", .precision = split_f16, .tile = chosen, .unaligned = true, .wide = true},
    {.types = {f16, f32, f32}, .layouts = "ccr", .precision = split_f16, .split_k = 4, .serial = true, .wide = true},
    {.types = {f16, f32, f32}, .layouts = "rcc", .precision = split_tf32, .unaligned = true, .wide = true},
    {.types = {f32, f32, bf16}, .layouts = "crr", .formula = gated, .precision = split_f16, .wide = true},
    {.types = {f32, f32, f32}, .precision = split_tf32, .tile = chosen, .unaligned = true, .invariant = true, .long_k = true, .wide = true},
    {.types = {f32, f32, f32}, .precision = split_f16, .sweep = 8, .wide = true},
  }).and_wider(2);
// clang-format on

}  // namespace conformance::tables
