/// @file
/// Descriptions that leave the schedule to the library, as most do.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table defaults = Table{"defaults"}
  .on(Backend::any, Family::any, {
    {.types = {f16, f16, f32}, .tile = chosen, .thorough = true},
    {.types = {s8, s8, s32}, .layouts = "rrr", .tile = chosen, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "ccc", .tile = chosen, .unaligned = true, .wide = true},
    {.types = {f64, f64, f64}, .layouts = "ccc", .tile = chosen, .wide = true},
    {.types = {c32, c32, c32}, .layouts = "rcc", .tile = chosen, .wide = true},
  })
  .on(Backend::sm70, Family::any, {
    {.types = {c64, c64, c64}, .layouts = "crc", .product = conj_a, .tile = chosen},
    {.types = {f16, f16, f16}, .layouts = "crr", .sum = f16, .tile = chosen, .wide = true},
  })
  .on(Backend::sm75, Family::any, {
    {.layouts = "rrr", .tile = chosen, .unaligned = true, .wide = true},
  })
  .on(Backend::sm75, Family::wmma, {
    {.tile = chosen, .wide = true},
  })
  .on(Backend::sm80, Family::any, {
    {.types = {f32, f32, f32}, .layouts = "crr", .precision = tf32, .tile = chosen, .unaligned = true, .wide = true},
    {.types = {bf16, bf16, bf16}, .formula = bias_relu, .tile = chosen, .unaligned = true, .thorough = true, .wide = true},
  });
// clang-format on

}  // namespace conformance::tables
