// The descriptions that the conformance suite tries the mutants on. With those of layers.cpp, they
// reach every switch that can do harm.

#define HEDDLE_EMULATED_ARCHITECTURES 700, 800, 900

#include "switches.hpp"

#include <support/enroll.hpp>

namespace conformance::tables {

// clang-format off
constexpr Table mutated = Table{"mutated"}
  .on(Backend::sm80, Family::mma, {
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 16},
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 1, .unaligned = true, .long_k = true, .thorough = true},
    {.types = {f32, f32, f32}, .layouts = "crr", .formula = product, .precision = tf32, .tile = {32, 16}, .warps = {1, 1, 2}, .stages = 2, .split_k = 2, .serial = true},
  })
  .on(Backend::sm70, Family::mma, {
    {.formula = product, .tile = {64, 64}, .warps = {2, 2}, .stages = 1, .split_k = 1},
  })
  .on(Backend::sm70, Family::simt, {
    {.types = {f64, f64, f64}, .formula = product, .tile = chosen},
  })
  .on(Backend::sm90, Family::wgmma, {
    {.types = {bf16, bf16, bf16}, .tile = {128, 128}, .stages = 6, .split_k = 1, .cluster = {2, 1}, .thorough = true},
    {.types = {e4m3, e4m3, f32}, .formula = bias_relu, .tile = {128, 64}, .stages = 2, .split_k = 1, .thorough = true},
    {.formula = product, .tile = {64, 32}, .stages = 2, .split_k = 2, .serial = true, .unaligned = true},
    {.types = {f32, f32, f32}, .formula = product, .precision = tf32, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.types = {f32, f16, f32}, .formula = product, .precision = split_f16, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.formula = indexed, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.formula = banded, .tile = chosen, .thorough = true},
  });
// clang-format on

[[maybe_unused]] const bool enrolled = enroll<mutated, 1, 1, false>();

}  // namespace conformance::tables
