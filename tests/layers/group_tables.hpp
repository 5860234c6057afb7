/// @file
/// The layers with groups or indexed rows. Their rows are written as those of tables.hpp are.
#pragma once

#include <layers/table.hpp>

namespace layers::tables {

// How `explain` tells Hopper's kernels apart. One that exchanges the factors has its warps abreast.
inline constexpr const char* tma = "`x`: TMA";
inline constexpr const char* gathering = "`x`, gathered: cp.async, 16 bytes";
inline constexpr const char* exchanged = "warps 1x8x1";
inline constexpr const char* general = "from any alignment";

// clang-format off
inline constexpr Table groups_host = Table{"groups_host"}
  .on(Backend::host, Family::any, {
    {of<Experts::Totals>, {.layouts = "rcc", .unaligned = true}},
    {of<Experts::Routed>, {.unaligned = true}},
    {of<Gradients::Totals>, {.layouts = "crc", .unaligned = true}},
    {of<Gradients::InTurn>, {.unaligned = true}},
    {of<Permuted>, {.layouts = "rrc", .unaligned = true}},
    {of<Experts::Inputs>, {.types = {s4, s4, s4}, .unaligned = true, .wide = true}},
    {of<Experts::Adapted>, {.unaligned = true, .wide = true}},
    {of<Gradients::Up>, {.unaligned = true, .wide = true}},
    {of<Gradients::Down>, {.unaligned = true, .wide = true}},
    {of<TwoIndices>, {.unaligned = true, .wide = true}},
  });

inline constexpr Table groups_older = Table{"groups_older"}
  .on(Backend::sm70, Family::mma, {
    {of<Experts::Routed>, {.layouts = "rrr", .unaligned = true}},
    {of<Gradients::Summed>, {.layouts = "rcc", .wide = true}},
  })
  .on(Backend::sm70, Family::simt, {
    {of<Experts::Totals>, {.types = {f32, f32, f32}, .layouts = "crc", .wide = true}},
  })
  .on(Backend::sm75, Family::mma, {
    {of<Gradients::Inputs>, {.types = {s8, s8, s32}, .split_k = 2}},
    {of<Experts::Inputs>, {.types = {s4, s4, s4}, .wide = true}},
  })
  .on(Backend::sm75, Family::wmma, {
    {of<Experts::Up>, {.wide = true}},
  });

inline constexpr Table groups_sm80 = Table{"groups_sm80"}
  .on(Backend::sm80, Family::mma, {
    {of<Experts::Up>, {.types = {bf16, bf16, bf16}}},
    {of<Gradients::Totals>, {.layouts = "crr", .unaligned = true}},
    {of<Scattered>, {.layouts = "rcc", .split_k = 3}},
    {of<Experts::Totals>, {.layouts = "crc", .split_k = 2, .wide = true}},
    {of<Experts::Down>, {.types = {f64, f64, f64}, .invariant = true, .wide = true}},
    {of<Experts::Adapted>, {.types = {f32, f32, f32}, .precision = tf32, .unaligned = true, .wide = true}},
    {of<Gradients::InTurn>, {.split_k = 3, .long_k = true, .wide = true}},
    {of<Gradients::Routed>, {.warps = {2, 1, 2}, .wide = true}},
    {of<TwoIndices>, {.split_k = 2, .unaligned = true, .wide = true}},
    {of<Experts::Routed>, {.types = {s8, s8, s8}, .layouts = "rRR", .wide = true}},
    {of<Scattered>, {.types = {s8, s8, s8}, .layouts = "CRC", .split_k = 2, .wide = true}},
    {of<Experts::Down>, {.types = {s4, s4, u4}, .wide = true}},
    {of<Gradients::Routed>, {.types = {c32, c32, c32}, .layouts = "rrc", .precision = tf32, .wide = true}},
  })
  .on(Backend::sm80, Family::any, {
    {of<Experts::Plain>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<Gathered>, {.layouts = "rrc", .tile = chosen, .unaligned = true, .wide = true}},
  });

inline constexpr Table groups_sm90 = Table{"groups_sm90"}
  .on(Backend::sm90, Family::wgmma, {
    {of<Experts::Routed>, {.types = {bf16, bf16, bf16}, .tile = {64, 64}, .stages = 2}, {gathering, "`w`: TMA"}},
    {of<Experts::Totals>, {.layouts = "rrr", .tile = {64, 64}, .cluster = {2, 1}}, {tma, general, "cluster 2x1"}},
    {of<Gradients::Pair>, {.types = {bf16, bf16, bf16}, .layouts = "crr", .tile = {64, 64}, .cluster = {1, 2}}, {tma, "cluster 1x2"}},
    {of<Experts::Inputs>, {.types = {bf16, bf16, bf16}, .layouts = "crc", .split_k = 2, .wide = true}, {general, "added in turn"}},
    {of<Experts::Up>, {.types = {e4m3, e4m3, bf16}, .tile = {128, 64}, .cluster = {2, 1}, .wide = true}},
    {of<Experts::Down>, {.types = {s8, s8, s32}, .layouts = "rcc", .unaligned = true, .wide = true}},
    {of<Experts::InTurn>, {.tile = {64, 64}, .unaligned = true, .invariant = true, .wide = true}},
    {of<Gradients::Inputs>, {.layouts = "crc", .split_k = 3, .long_k = true, .wide = true}, {tma, "added in turn"}},
    {of<Gradients::Totals>, {.types = {bf16, bf16, bf16}, .layouts = "crr", .cluster = {2, 2}, .wide = true}},
    {of<Gradients::Routed>, {.layouts = "rrr", .tile = {64, 64}, .wide = true}},
    {of<Gradients::Plain>, {.types = {e4m3, e4m3, f32}, .wide = true}},
    {of<Permuted>, {.types = {bf16, bf16, bf16}, .wide = true}},
  })
  .on(Backend::sm90, Family::any, {
    {of<Experts::Adapted>, {.types = {f16, f16, f16}, .tile = {64, 64}, .wide = true}},
    {of<Experts::Pair>, {.types = {f32, f32, f32}, .precision = tf32, .tile = {64, 64}, .wide = true}},
    {of<Gradients::Summed>, {.layouts = "crr", .tile = {64, 64}, .split_k = 2, .wide = true}},
    {of<TwoIndices>, {.tile = {64, 64}, .split_k = 2, .wide = true}},
    {of<Experts::Up>, {.types = {f32, f32, f32}, .precision = split_f16, .tile = {64, 64}, .wide = true}},
    {of<Gradients::Up>, {.layouts = "rrr", .tile = {64, 64}, .split_k = 2, .wide = true}},
    {of<Gathered>, {.types = {bf16, bf16, bf16}, .split_k = 4, .long_k = true, .wide = true}},
    {of<Experts::Routed>, {.types = {bf16, bf16, bf16}, .tile = {128, 256, 128}, .stages = 2, .wide = true}},
  });

// As most are written: the library picks the kernel and the tile for each problem.
inline constexpr Table groups_defaults = Table{"groups_defaults"}
  .on(Backend::sm90, Family::any, {
    {of<Experts::Plain>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true}, {tma, exchanged, general}},
    {of<Gradients::Plain>, {.types = {bf16, bf16, bf16}, .layouts = "crr", .tile = chosen, .unaligned = true, .wide = true}, {tma, general}},
    {of<Experts::Up>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true, .wide = true}, {gathering, exchanged, general}},
    {of<Experts::Down>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true, .wide = true}, {tma, exchanged, general}},
    {of<Experts::Transposed>, {.types = {bf16, bf16, bf16}, .layouts = "ccr", .tile = chosen, .wide = true}},
    {of<Gathered>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true, .wide = true}},
    {of<Scattered>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<Gradients::Transposed>, {.types = {f32, f32, f32}, .precision = tf32, .tile = chosen, .wide = true}},
    {of<Experts::Totals>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<Experts::Inputs>, {.types = {bf16, bf16, bf16}, .layouts = "rrr", .tile = chosen, .wide = true}},
    {of<Experts::Routed>, {.layouts = "rrr", .tile = chosen, .wide = true}},
    {of<Experts::Summed>, {.types = {e4m3, e4m3, e4m3}, .tile = chosen, .wide = true}},
    {of<Experts::Pair>, {.types = {f16, f16, f16}, .tile = chosen, .wide = true}},
    {of<Gradients::Totals>, {.layouts = "crc", .tile = chosen, .wide = true}},
    {of<Gradients::Down>, {.types = {bf16, bf16, bf16}, .layouts = "crr", .tile = chosen, .wide = true}},
    {of<Permuted>, {.layouts = "rrr", .tile = chosen, .wide = true}},
  });
// clang-format on

}  // namespace layers::tables
