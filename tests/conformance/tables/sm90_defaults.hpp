/// @file
/// Hopper picks a tile, a cluster and slices for each problem.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table sm90_defaults = Table{"sm90_defaults"}
  .on(Backend::sm90, Family::any, {
    {.types = {bf16, bf16, bf16}, .formula = bias_relu, .tile = chosen, .unaligned = true, .thorough = true},
    {.layouts = "crr", .tile = chosen, .unaligned = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrc", .formula = gated, .tile = chosen, .wide = true},
    {.types = {bf16, bf16, f32}, .tile = chosen, .unaligned = true, .invariant = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "rrc", .precision = tf32, .tile = chosen, .unaligned = true, .invariant = true, .wide = true},
    {.types = {f32, f32, f32}, .precision = split_f16, .tile = chosen, .invariant = true, .wide = true},
    {.types = {bf16, bf16, bf16}, .formula = banded, .tile = chosen, .thorough = true, .wide = true},
    {.types = {f32, f32, f32}, .formula = banded, .precision = tf32, .tile = chosen, .wide = true},
    {.types = {bf16, bf16, bf16}, .layouts = "rrr", .tile = chosen, .wide = true},
    {.types = {e4m3, e4m3, bf16}, .tile = chosen, .wide = true},
    {.types = {s8, s8, s32}, .formula = product, .tile = chosen, .wide = true},
    {.types = {f32, f32, f32}, .formula = product, .precision = tf32, .tile = chosen, .wide = true},
    {.types = {f32, f16, f32}, .layouts = "ccc", .precision = split_f16, .tile = chosen, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .formula = product, .precision = split_f16, .tile = chosen, .wide = true},
  });
// clang-format on

}  // namespace conformance::tables
