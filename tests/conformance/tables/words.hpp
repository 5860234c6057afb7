/// @file
/// The words of the expression language. A column-major output swaps rows and columns inside.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Table words = Table{"words"}
  .on(Backend::sm80, Family::any, {
    {.types = {bf16, bf16, bf16}, .layouts = "rccr", .formula = gated, .unaligned = true},
    {.formula = curves},
    {.types = {s8, s8, f32}, .formula = arithmetic, .addend = s32},
    {.types = {f16, f16, s8}, .formula = clamped},
    {.layouts = "rcc", .formula = indexed},
    {.formula = banded_twice},
    {.layouts = "rrc", .formula = chains, .addend = f16},
    {.types = {f16, f16, f64}, .formula = tenth},
    {.types = {f16, f16, f64}, .wide = true},
    {.types = {f16, f16, s32}, .wide = true},
    {.types = {f16, f16, e5m2}, .side = f16, .wide = true},
    {.types = {s8, s8, s32}, .formula = indexed, .split_k = 3, .wide = true},
    {.layouts = "rcc", .formula = banded, .split_k = 2, .serial = true, .wide = true},
    {.types = {s8, s8, s4}, .formula = banded, .split_k = 3, .unaligned = true, .wide = true},
    {.formula = curves, .unaligned = true, .invariant = true, .wide = true},
    {.layouts = "rcc", .formula = banded_twice, .invariant = true, .wide = true},
    {.layouts = "ccc", .formula = gated, .split_k = 2, .wide = true},
  });
// clang-format on

}  // namespace conformance::tables
