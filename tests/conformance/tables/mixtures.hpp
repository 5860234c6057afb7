/// @file
/// What `supported` accepts although few would write it: factors, sums and operands of unlike types
/// and layouts, and seeded schedules for the types that the other tables do not sweep.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table mixtures = Table{"mixtures"}
  .on(Backend::sm80, Family::any, {
    {.types = {f32, s8, f32}, .layouts = "rrc", .unaligned = true, .wide = true},
    {.types = {f16, bf16, f16}, .layouts = "crr", .unaligned = true, .wide = true},
    {.types = {f64, f16, f64}, .layouts = "rcc", .unaligned = true, .wide = true},
    {.types = {c32, f32, c32}, .layouts = "rrr", .product = conj_both, .wide = true},
    {.types = {s32, u8, s32}, .layouts = "rcr", .wide = true},
    {.types = {f32, f32, f64}, .sum = f64, .wide = true},
    {.types = {f32, f16, f32}, .layouts = "crr", .precision = tf32, .unaligned = true, .wide = true},
    {.types = {f16, f16, c32}, .layouts = "rcrc", .side = c32, .wide = true},
    {.types = {f16, f16, f16}, .layouts = "RCCR", .split_k = 2, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .layouts = "CCR", .unaligned = true, .wide = true},
    {.types = {s8, s8, s32}, .layouts = "rcrc", .formula = chains, .addend = s4, .side = s8, .unaligned = true, .wide = true},
    {.types = {f16, f16, u4}, .layouts = "rcc", .split_k = 3, .unaligned = true, .wide = true},
    {.types = {f32, f32, f32}, .precision = tf32, .sweep = 11, .wide = true},
    {.types = {f32, f16, f32}, .precision = split_tf32, .sweep = 12, .wide = true},
    {.types = {f64, f64, f64}, .sweep = 13, .wide = true},
    {.types = {c64, c64, c64}, .sweep = 14, .wide = true},
    {.types = {s4, u4, s4}, .sweep = 15, .wide = true},
    {.types = {b1, b1, s32}, .sweep = 16, .wide = true},
    {.types = {s8, s8, s8}, .layouts = "CRC", .sweep = 17, .wide = true},
    {.types = {e4m3, e4m3, f16}, .sweep = 18, .wide = true},
    {.types = {bf16, s8, f32}, .sweep = 26, .wide = true},
    {.types = {f16, u4, f32}, .layouts = "rrr", .unaligned = true, .thorough = true, .wide = true},
  })
  .on(Backend::sm75, Family::wmma, {
    {.types = {u8, u8, s32}, .sweep = 19, .wide = true},
    {.types = {u4, u4, s32}, .sweep = 20, .wide = true},
    {.types = {f16, f16, f16}, .sum = f16, .wmma_shape = {32, 8, 16}, .sweep = 21, .wide = true},
  })
  .on(Backend::sm70, Family::any, {
    {.types = {f32, f32, f32}, .precision = split_f16, .sweep = 22, .wide = true},
    {.types = {u8, s8, s32}, .sweep = 23, .wide = true},
    {.types = {c32, c32, c32}, .sweep = 24, .wide = true},
  })
  .on(Backend::sm70, Family::simt, {
    {.types = {f16, f16, f16}, .sum = f16, .sweep = 25, .wide = true},
  });
// clang-format on

}  // namespace conformance::tables
