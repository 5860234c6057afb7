/// @file
/// The layers with narrow or scaled factors. Their rows are written as those of tables.hpp are, and
/// any formula can have the `left` and `right` scalings.
#pragma once

#include <layers/table.hpp>

namespace layers::tables {

// Formats of weights, on the right.
inline constexpr Scaling gptq{f16, 128, 1, "r", u4};
inline constexpr Scaling offset_f16{.type = f16, .rows = 128, .columns = 1, .literal = 8};
inline constexpr Scaling offset_bf16{.type = bf16, .rows = 128, .columns = 1, .literal = 8};
inline constexpr Scaling mx{e8m0, 32, 1};
inline constexpr Scaling squares{f32, 128, 128};
// Those of activations, on the left.
inline constexpr Scaling strips{f32, 1, 128};
inline constexpr Scaling mx_rows{e8m0, 1, 32, "r"};

// How `explain` tells Hopper's kernels apart.
inline constexpr const char* widening = "widened in registers";
inline constexpr const char* scaling = "by the scales of their blocks";
inline constexpr const char* left_to_mma = "sm90 mma";

// clang-format off
inline constexpr Table scaled_host = Table{"scaled_host"}
  .on(Backend::host, Family::any, {
    {of<Residual>, {.types = {f16, u4, f32}, .layouts = "rrr", .right = gptq, .unaligned = true}},
    {of<Product>, {.types = {e2m1, e4m3, f32}, .left = mx_rows, .right = squares, .unaligned = true}},
    {of<Experts::Routed>, {.types = {s8, bf16, f32}, .left = {f32, 1, 64, "rc", f32}, .right = {.type = bf16, .rows = 32, .columns = 1, .literal = 0.5}, .unaligned = true}},
    {of<Product>, {.types = {bf16, e5m2, f32}, .unaligned = true, .wide = true}},
    {of<Product>, {.types = {u8, s8, f32}, .layouts = "crc", .left = {f16, 128, 256, "r", u8}, .unaligned = true, .wide = true}},
    {of<Product>, {.types = {f32, s4, f32}, .right = {f32, 64, 128, "cr", e8m0}, .unaligned = true, .wide = true}},
    {of<GatedSaved>, {.types = {bf16, e2m1, bf16}, .right = mx, .unaligned = true, .wide = true}},
    {of<Scaled>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .unaligned = true, .wide = true}},
    {of<Experts::Transposed>, {.types = {f16, s8, f32}, .left = {f32, 64, 128}, .right = {f16, 1, 32, "r", s8}, .unaligned = true, .wide = true}},
  });

inline constexpr Table scaled_older = Table{"scaled_older"}
  .on(Backend::sm70, Family::mma, {
    {of<Product>, {.types = {f16, u4, f32}, .right = gptq}},
    {of<Residual>, {.types = {e4m3, f16, f32}, .layouts = "crc", .left = {f32, 128, 32}, .unaligned = true, .wide = true}},
    {of<Gated>, {.types = {f16, s8, f16}, .layouts = "rrr", .wide = true}},
    {of<Experts::Routed>, {.types = {f16, e2m1, f32}, .layouts = "rrr", .right = mx, .wide = true}},
  })
  .on(Backend::sm70, Family::any, {
    {of<Product>, {.types = {bf16, s4, f32}, .right = {f32, 32, 1}, .tile = chosen, .wide = true}, {"simt"}},
    {of<Product>, {.types = {e4m3, e5m2, f32}, .left = strips, .right = squares, .tile = chosen, .wide = true}},
  })
  .on(Backend::sm75, Family::mma, {
    {of<Product>, {.types = {s4, f16, f32}, .layouts = "ccr", .left = {f16, 1, 64, "r", f16}, .unaligned = true}},
    {of<Residual>, {.types = {f16, e5m2, f32}, .split_k = 2, .wide = true}},
    {of<Product>, {.types = {f16, u8, f32}, .layouts = "rrr", .right = {.type = f16, .rows = 256, .columns = 1, .literal = 128}, .long_k = true, .wide = true}},
    {of<Experts::Up>, {.types = {f16, u4, f16}, .right = offset_f16, .wide = true}},
  })
  .on(Backend::sm75, Family::simt, {
    {of<Product>, {.types = {u4, u8, f32}, .left = {f32, 1, 32, "r", u4}, .right = {.type = bf16, .rows = 64, .columns = 128, .literal = 100}, .tile = {64, 64, 32}}},
    {of<Residual>, {.types = {bf16, u4, f32}, .layouts = "rrr", .right = offset_bf16, .tile = {64, 64, 32}, .unaligned = true, .wide = true}},
    {of<Gathered>, {.types = {f32, e2m1, f32}, .left = {f16, 1, 32, "c", f32}, .right = mx, .tile = {64, 64, 32}, .wide = true}},
  })
  .on(Backend::sm75, Family::any, {
    {of<Product>, {.types = {s8, s8, f32}, .left = strips, .right = squares, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {f16, u4, f16}, .right = gptq, .tile = chosen, .unaligned = true, .wide = true}},
  });

inline constexpr Table scaled_sm80 = Table{"scaled_sm80"}
  .on(Backend::sm80, Family::mma, {
    {of<Residual>, {.types = {bf16, u4, f32}, .right = offset_bf16, .split_k = 3, .unaligned = true}},
    {of<Product>, {.types = {e4m3, e5m2, f32}, .left = strips, .right = squares, .long_k = true}},
    {of<Experts::Up>, {.types = {bf16, e2m1, f32}, .layouts = "rrr", .right = mx}},
    {of<Product>, {.types = {e4m3, bf16, f32}, .layouts = "crr", .wide = true}},
    // Each narrow type into each wide one, and each way of packing it.
    {of<Product>, {.types = {f16, s4, f32}, .right = {f32, 32, 1}, .wide = true}},
    {of<Product>, {.types = {s4, bf16, f32}, .layouts = "ccr", .unaligned = true, .wide = true}},
    {of<Product>, {.types = {f16, u4, f32}, .layouts = "rrr", .right = gptq, .long_k = true, .wide = true}},
    {of<Product>, {.types = {u4, bf16, f32}, .left = {bf16, 1, 64, "rc", bf16}, .wide = true}},
    {of<Product>, {.types = {f16, s8, f32}, .layouts = "crc", .wide = true}},
    {of<Product>, {.types = {bf16, s8, f32}, .right = {.type = bf16, .rows = 128, .columns = 128, .literal = -128}, .wide = true}},
    {of<Product>, {.types = {u8, f16, f32}, .left = {f16, 1, 256, "c", u8}, .wide = true}},
    {of<Product>, {.types = {bf16, u8, f32}, .layouts = "rrr", .right = {.type = f16, .rows = 32, .columns = 1, .literal = 127.5}, .wide = true}},
    {of<Product>, {.types = {f16, e4m3, f32}, .right = squares, .wide = true}},
    {of<Product>, {.types = {f16, e5m2, f32}, .layouts = "rrr", .right = mx, .wide = true}},
    {of<Product>, {.types = {bf16, e5m2, f32}, .right = {bf16, 384, 1}, .unaligned = true, .wide = true}},
    {of<Product>, {.types = {e2m1, f16, f32}, .left = mx_rows, .wide = true}},
    {of<Product>, {.types = {bf16, e2m1, f32}, .right = mx, .wide = true}},
    {of<Product>, {.types = {bf16, s4, f32}, .right = mx, .wide = true}},
    {of<Product>, {.types = {bf16, u4, f32}, .right = {.type = bf16, .rows = 64, .columns = 1, .literal = -120}, .wide = true}},
    {of<Product>, {.types = {bf16, s4, f32}, .right = {.type = bf16, .rows = 64, .columns = 1, .literal = 120}, .wide = true}},
    {of<Product>, {.types = {f16, u8, f32}, .right = {.type = f16, .rows = 64, .columns = 1, .literal = 256}, .wide = true}},
    {of<Product>, {.types = {bf16, bf16, f32}, .left = strips, .right = {bf16, 64, 1, "r", s32}, .wide = true}},
    // Sums that are scaled.
    {of<Product>, {.types = {e5m2, e4m3, f32}, .layouts = "crr", .unaligned = true, .wide = true}},
    {of<Residual>, {.types = {e4m3, e4m3, bf16}, .left = mx_rows, .right = mx, .split_k = 2, .wide = true}},
    {of<Product>, {.types = {s8, u8, f32}, .left = {f16, 1, 256}, .right = {f32, 256, 1}, .wide = true}},
    {of<Product>, {.types = {s8, s8, f32}, .right = {f32, 64, 1}, .long_k = true, .wide = true}},
    {of<Experts::Routed>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .wide = true}},
    // Tiles that do not line up with blocks, and interleaved factors.
    {of<Product>, {.types = {f16, s8, f32}, .right = {f16, 64, 128, "c", s8}, .tile = {48, 96, 96}, .warps = {1, 3}, .split_k = 2, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = squares, .right = squares, .tile = {96, 48, 192}, .warps = {2, 1, 2}, .wide = true}},
    {of<Product>, {.types = {bf16, u8, f32}, .right = {bf16, 32, 1}, .tile = {32, 256, 32}, .stages = 1, .wide = true}},
    {of<Product>, {.types = {f16, s8, f32}, .layouts = "CRr", .right = squares, .wide = true}},
    {of<Product>, {.types = {u4, f16, f32}, .layouts = "Ccr", .left = strips, .unaligned = true, .wide = true}},
    {of<Product>, {.types = {f16, u4, f32}, .right = gptq, .sweep = 1, .wide = true}},
    {of<Product>, {.types = {bf16, e4m3, f32}, .right = {f32, 64, 128}, .sweep = 2, .wide = true}},
    {of<Product>, {.types = {s8, e5m2, f32}, .left = {f32, 128, 32}, .right = {f32, 256, 1}, .sweep = 3, .wide = true}},
    // Warps with one step of sums, whose steps are twice as deep.
    {of<Product>, {.types = {u4, f16, f32}, .layouts = "rrr", .left = {f16, 1, 32, "r", u4}, .tile = {32, 16, 256}, .warps = {2, 1, 2}, .wide = true}},
    {of<Product>, {.types = {bf16, s8, f32}, .layouts = "ccr", .right = {f32, 32, 1}, .tile = {16, 32, 128}, .warps = {1, 2}, .long_k = true, .wide = true}},
    {of<Gated>, {.types = {bf16, e2m1, bf16}, .right = mx, .tile = {16, 64, 256}, .warps = {1, 4}, .split_k = 2, .wide = true}},
    {of<Product>, {.types = {bf16, bf16, f32}, .left = strips, .right = {bf16, 64, 1}, .tile = {16, 32, 128}, .warps = {1, 2}, .stages = 1, .wide = true}},
    // With the other words.
    {of<GatedSaved>, {.types = {f16, u4, f32}, .right = gptq, .split_k = 2, .serial = true, .wide = true}},
    {of<SharedRight>, {.types = {s8, bf16, f32}, .left = strips, .wide = true}},
    {of<Scaled>, {.types = {bf16, s4, f32}, .right = {bf16, 32, 1}, .wide = true}},
    {of<Added>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .wide = true}},
    {of<Statistics>, {.types = {f16, s8, f32}, .right = squares, .warps = {2, 1, 2}, .wide = true}},
    {of<Experts::Transposed>, {.types = {f16, s8, f32}, .left = {f32, 64, 128}, .right = {f16, 1, 32, "r", s8}, .wide = true}},
    {of<Gathered>, {.types = {u8, bf16, f32}, .left = {f32, 1, 64, "r", u8}, .wide = true}},
    {of<Gradients::Plain>, {.types = {bf16, s8, f32}, .layouts = "crr", .wide = true}},
  })
  .on(Backend::sm80, Family::any, {
    {of<Residual>, {.types = {f16, u4, f16}, .right = gptq, .tile = chosen, .unaligned = true, .wide = true}},
    {of<Product>, {.types = {bf16, u4, f32}, .right = offset_bf16, .tile = chosen, .invariant = true, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {e2m1, e4m3, f32}, .left = mx_rows, .right = mx, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {f32, u4, f32}, .right = gptq, .tile = chosen, .wide = true}, {"simt"}},
    {of<Product>, {.types = {bf16, s8, f32}, .tile = {64, 64, 8}, .wide = true}, {"simt"}},
  });

inline constexpr Table scaled_sm90 = Table{"scaled_sm90"}
  // Sums that are scaled.
  .on(Backend::sm90, Family::wgmma, {
    {of<Residual>, {.types = {e4m3, e4m3, bf16}, .left = strips, .right = squares, .cluster = {2, 1}}},
    {of<Product>, {.types = {s8, u8, f32}, .left = {f16, 128, 256, "r"}, .right = {e8m0, 256, 1}, .tile = {64, 64}, .long_k = true, .wide = true}},
    {of<Product>, {.types = {e5m2, e4m3, f32}, .layouts = "rcc", .left = {e8m0, 1, 128, "r"}, .right = {bf16, 128, 1, "r"}, .tile = {80, 128}, .wide = true}},
    {of<Product>, {.types = {e4m3, e5m2, f32}, .right = squares, .tile = {64, 192}, .long_k = true, .wide = true}},
    {of<Product>, {.types = {s8, s8, f32}, .left = strips, .tile = {256, 64}, .cluster = {1, 2}, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = {f32, 1, 256}, .right = squares, .split_k = 3, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = {f32, 128, 384}, .right = squares, .tile = {128, 96, 256}, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .sweep = 4, .wide = true}},
    {of<Product>, {.types = {u8, s8, f32}, .left = squares, .right = {f16, 256, 1}, .sweep = 5, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = {f32, 1, 128, "R"}, .right = squares, .tile = {64, 16}, .long_k = true}},
    // Results that wait in boxes: all of a tile's, and more than they hold. Two outputs do not.
    {of<Product>, {.types = {e4m3, e4m3, bf16}, .left = strips, .right = squares, .tile = {128, 256}, .stages = 3, .wide = true}},
    {of<Experts::Plain>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = {f32, 256, 1}, .tile = {128, 192}, .wide = true}},
    {of<Saved>, {.types = {e4m3, e4m3, f16}, .left = strips, .right = squares, .wide = true}},
    {of<Statistics>, {.types = {s8, s8, f32}, .left = strips, .right = squares, .wide = true}},
    {of<Experts::Down>, {.types = {e4m3, e4m3, bf16}, .left = squares, .right = squares, .wide = true}},
  })
  // A narrow factor that is widened in registers.
  .on(Backend::sm90, Family::wgmma, {
    {of<Product>, {.types = {u4, f16, f32}, .left = {f16, 1, 64, "cr", u4}, .tile = {128, 32, 128}, .cluster = {1, 2}}},
    {of<Product>, {.types = {s4, bf16, f32}, .layouts = "rrr", .left = {f32, 1, 32}, .tile = {64, 64, 128}, .long_k = true, .wide = true}},
    {of<Product>, {.types = {e2m1, bf16, f32}, .left = mx_rows, .tile = {128, 256, 64}, .wide = true}},
    {of<Residual>, {.types = {s8, f16, f16}, .tile = {128, 16, 128}, .split_k = 2, .wide = true}},
    {of<Product>, {.types = {u8, bf16, f32}, .left = {.type = bf16, .rows = 128, .columns = 256, .literal = 128}, .tile = {128, 128, 64}, .cluster = {2, 1}, .wide = true}},
    {of<Product>, {.types = {e4m3, bf16, f32}, .left = squares, .tile = {128, 64, 64}, .wide = true}},
    {of<Product>, {.types = {e5m2, f16, f32}, .tile = {64, 32, 128}, .wide = true}},
    {of<EachRow>, {.types = {s8, bf16, f32}, .left = strips, .tile = {128, 64, 64}, .wide = true}},
    {of<SharedRight>, {.types = {u4, bf16, f32}, .left = strips, .tile = {128, 32, 64}, .wide = true}},
    {of<Product>, {.types = {s4, f16, f32}, .left = {f16, 128, 64}, .sweep = 6, .wide = true}},
    {of<Product>, {.types = {e4m3, bf16, f32}, .left = {f32, 1, 384}, .sweep = 7, .wide = true}},
  })
  // Weights on the right, with tiles that follow the tokens. Small problems would go to mma.sync.
  .on(Backend::sm90, Family::wgmma, {
    {of<Product>, {.types = {bf16, u4, f32}, .right = offset_bf16, .tile = chosen}, {"in the cluster"}},
    {of<Residual>, {.types = {f16, u4, f16}, .right = gptq, .tile = chosen, .unaligned = true, .long_k = true, .wide = true}, {"first copied"}},
    {of<Product>, {.types = {bf16, s4, f32}, .layouts = "rrr", .right = mx, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {f16, e2m1, f32}, .right = mx, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {bf16, s8, f32}, .tile = chosen, .wide = true}},
    {of<Gated>, {.types = {bf16, s4, bf16}, .right = {bf16, 64, 1}, .tile = chosen, .wide = true}},
    {of<Experts::Down>, {.types = {bf16, u4, bf16}, .right = offset_bf16, .tile = chosen, .wide = true}},
    {of<Product>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = chosen, .wide = true}},
    {of<Experts::Plain>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = chosen, .wide = true}},
  })
  // What is left to mma.sync.
  .on(Backend::sm90, Family::any, {
    {of<Product>, {.types = {bf16, u4, f32}, .right = offset_bf16, .tile = {64, 64, 128}, .split_k = 2, .wide = true}, {left_to_mma}},
    {of<Added>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = {64, 64, 128}, .wide = true}, {left_to_mma}},
    {of<Gathered>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = {64, 64, 128}, .wide = true}, {left_to_mma}},
  });

// As most are written: the library picks the kernel, the tile and the slices for each problem.
inline constexpr Table scaled_defaults = Table{"scaled_defaults"}
  .on(Backend::sm90, Family::any, {
    {of<Residual>, {.types = {bf16, u4, bf16}, .right = offset_bf16, .tile = chosen}, {widening, left_to_mma}},
    {of<Product>, {.types = {e4m3, e4m3, bf16}, .left = strips, .right = squares, .tile = chosen, .unaligned = true, .wide = true}, {scaling, left_to_mma}},
    {of<Product>, {.types = {f16, u4, f32}, .right = gptq, .tile = chosen, .unaligned = true, .long_k = true, .wide = true}, {widening, left_to_mma}},
    {of<Product>, {.types = {f16, u4, f16}, .layouts = "rrr", .right = gptq, .tile = chosen, .wide = true}, {widening}},
    {of<Product>, {.types = {bf16, e2m1, f32}, .right = mx, .tile = chosen, .wide = true}, {widening}},
    {of<Product>, {.types = {f16, s4, f32}, .layouts = "ccr", .right = {f16, 64, 1}, .tile = chosen, .wide = true}, {left_to_mma}},
    {of<Product>, {.types = {bf16, s8, bf16}, .tile = chosen, .unaligned = true, .wide = true}, {widening, left_to_mma}},
    {of<Product>, {.types = {bf16, e4m3, f32}, .layouts = "rcc", .right = squares, .tile = chosen, .wide = true}, {widening}},
    {of<Residual>, {.types = {u4, bf16, bf16}, .left = {bf16, 1, 128, "r", bf16}, .tile = chosen, .wide = true}, {widening}},
    {of<Saved>, {.types = {f16, u8, f16}, .right = {f16, 32, 1, "c", u8}, .tile = chosen, .wide = true}, {widening}},
    {of<Gated>, {.types = {bf16, u4, bf16}, .right = offset_bf16, .tile = chosen, .wide = true}, {widening}},
    {of<Gated>, {.types = {e4m3, e4m3, bf16}, .left = strips, .right = squares, .tile = chosen, .wide = true}, {scaling}},
    {of<Rotary<1>>, {.types = {bf16, u4, bf16}, .right = offset_bf16, .tile = chosen, .wide = true}, {left_to_mma}},
    {of<CrossEntropy>, {.types = {bf16, s4, bf16}, .right = {bf16, 128, 1}, .tile = chosen, .wide = true}, {left_to_mma}},
    {of<Residual>, {.types = {e4m3, e4m3, f32}, .left = strips, .right = squares, .tile = chosen, .invariant = true, .wide = true}, {left_to_mma}},
    {of<Product>, {.types = {f16, u4, f32}, .right = gptq, .tile = chosen, .unaligned = true, .invariant = true, .wide = true}, {left_to_mma}},
    {of<Experts::Plain>, {.types = {e4m3, e4m3, bf16}, .left = strips, .right = squares, .tile = chosen, .wide = true}, {scaling}},
    {of<Experts::Up>, {.types = {bf16, e2m1, bf16}, .right = mx, .tile = chosen, .wide = true}, {left_to_mma}},
    {of<Experts::Down>, {.types = {f16, u4, f16}, .right = gptq, .tile = chosen, .wide = true}, {widening}},
  });
// clang-format on

}  // namespace layers::tables
