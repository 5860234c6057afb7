/// @file
/// The layers under test. Those that are `wide` are built only with HEDDLE_WIDE_TESTS.
///
/// By default a row has f16 factors, a float output, a small tile and `aligned<16>`. The words
/// after its Spec are what `explain` must say of it.
#pragma once

#include <layers/table.hpp>

namespace layers::tables {

// clang-format off
inline constexpr Table host = Table{"host"}
  .on(Backend::host, Family::any, {
    {of<Curves>, {.types = {f64, f64, f64}, .unaligned = true}},
    {of<Casts>, {.layouts = "rrc", .unaligned = true}},
    {of<Comparisons>, {.layouts = "rccr", .unaligned = true}},
    {of<FarPartners>, {.layouts = "crc", .unaligned = true}},
    {of<Gram>, {.types = {c32, c32, c32}, .unaligned = true}},
    {of<Eight>, {.unaligned = true}},
    {of<Integers>, {.types = {s8, s8, u4}, .unaligned = true}},
    {of<GatedSaved>, {.types = {bf16, bf16, bf16}, .unaligned = true}},
    {of<AddedUnlike>, {.layouts = "RCC", .unaligned = true}},
    {of<Scaled>, {.layouts = "rrc", .unaligned = true}},
    {of<EachRow>, {.unaligned = true}},
    {of<Whole>, {.types = {f32, f32, f32}, .unaligned = true}},
    {of<OldTotals>, {.layouts = "rcc", .unaligned = true}},
    {of<Silenced>, {.unaligned = true}},
    {of<Mapped>, {.unaligned = true}},
    {of<EachColumn>, {.unaligned = true, .wide = true}},
    {of<Rotary<1>>, {.unaligned = true, .wide = true}},
    {of<NearPartners>, {.unaligned = true, .wide = true}},
    {of<Backward>, {.layouts = "rcc", .unaligned = true, .wide = true}},
    {of<Swapped>, {.unaligned = true, .wide = true}},
    {of<SharedRight>, {.unaligned = true, .wide = true}},
    {of<Unlike>, {.unaligned = true, .wide = true}},
    {of<Added>, {.types = {s4, s4, s32}, .unaligned = true, .wide = true}},
    {of<AddedShared>, {.unaligned = true, .wide = true}},
    {of<AddedAndApart>, {.unaligned = true, .wide = true}},
    {of<OwnDepth>, {.unaligned = true, .wide = true}},
    {of<Statistics>, {.unaligned = true, .wide = true}},
    {of<CrossEntropy>, {.unaligned = true, .wide = true}},
  });

inline constexpr Table older = Table{"older"}
  .on(Backend::sm70, Family::mma, {
    {of<GatedSaved>, {.layouts = "rrr", .unaligned = true}, {"load `x` once"}},
    {of<FarPartners>, {.layouts = "ccr", .tile = {64, 128}, .wide = true}},
    {of<Added>, {.types = {f16, f16, f16}, .sum = f16, .stages = 1, .wide = true}},
  })
  .on(Backend::sm70, Family::simt, {
    {of<Gram>, {.types = {c32, c32, c32}, .layouts = "crc"}},
    {of<Whole>, {.types = {f64, f64, f64}, .wide = true}},
  })
  .on(Backend::sm75, Family::mma, {
    {of<Integers>, {.types = {s8, s8, s4}, .split_k = 2}, {"added in turn"}},
    {of<AddedAndApart>, {.types = {s4, u4, s32}, .wide = true}},
  })
  .on(Backend::sm75, Family::wmma, {
    {of<EachColumn>, {.layouts = "crr"}},
    {of<SharedRight>, {.layouts = "rrc", .wmma_shape = {32, 8, 16}, .wide = true}, {"load `w` once"}},
  });

inline constexpr Table sm80 = Table{"sm80"}
  .on(Backend::sm80, Family::mma, {
    {of<Eight>, {.types = {bf16, bf16, bf16}, .unaligned = true}},
    {of<Comparisons>, {.layouts = "rccr"}},
    {of<FarPartners>, {.layouts = "rcc", .tile = {128, 128}, .split_k = 3}, {"added in turn"}},
    {of<AddedUnlike>, {.layouts = "rcc", .split_k = 3, .serial = true, .unaligned = true}, {"one accumulator", "added in turn"}},
    {of<Scaled>, {.types = {f32, f32, f32}, .precision = tf32, .split_k = 2}, {"two accumulators", "by a second pass"}},
    {of<EachRow>, {.warps = {2, 1, 2}, .long_k = true}},
    {of<OldTotals>, {.layouts = "rrc"}},
    {of<Curves>, {.types = {f64, f64, f64}, .wide = true}},
    {of<Casts>, {.split_k = 2, .wide = true}},
    {of<Mapped>, {.split_k = 2, .unaligned = true, .wide = true}},
    {of<Rotary<1>>, {.layouts = "rrc", .split_k = 2, .unaligned = true}, {"by a second pass"}},
    {of<NearPartners>, {.tile = {96, 48}, .warps = {2, 3}, .unaligned = true, .wide = true}},
    {of<Backward>, {.unaligned = true, .wide = true}},
    {of<Gram>, {.types = {c64, c64, c64}, .tile = {32, 32, 8}, .split_k = 2, .wide = true}},
    {of<Swapped>, {.types = {s8, s8, s8}, .layouts = "CRC", .split_k = 3, .wide = true}},
    {of<GatedSaved>, {.layouts = "ccc", .split_k = 3, .long_k = true, .wide = true}},
    {of<Unlike>, {.types = {f32, f32, f32}, .precision = split_f16, .wide = true}},
    {of<AddedShared>, {.long_k = true, .wide = true}},
    {of<Silenced>, {.split_k = 4, .wide = true}},
    {of<Statistics>, {.sweep = 1, .wide = true}},
    {of<Scaled>, {.sweep = 2, .wide = true}},
  })
  .on(Backend::sm80, Family::wmma, {
    {of<Rotary<32>>, {.types = {bf16, bf16, bf16}, .wide = true}},
  })
  .on(Backend::sm80, Family::any, {
    {of<Gated>, {.types = {bf16, bf16, bf16}, .tile = chosen}},
    {of<Nearest>, {.tile = chosen, .wide = true}},
    {of<Scaled>, {.tile = chosen, .unaligned = true, .invariant = true, .wide = true}},
    {of<Swapped>, {.types = {f32, f32, f32}, .layouts = "rrc", .tile = chosen}, {"thin kernel"}},
    {of<Statistics>, {.types = {f32, f32, f32}, .layouts = "ccc", .tile = chosen, .unaligned = true, .wide = true}},
  });

inline constexpr Table sm90 = Table{"sm90"}
  .on(Backend::sm90, Family::wgmma, {
    {of<Curves>, {.types = {bf16, bf16, bf16}}},
    {of<NearPartners>, {.types = {bf16, bf16, bf16}, .tile = {64, 64}}},
    {of<GatedSaved>, {.types = {f16, f16, f16}, .layouts = "rrr", .cluster = {2, 1}}, {"load `x` once", "cluster 2x1"}},
    {of<Scaled>, {.layouts = "crc", .tile = {64, 64}, .unaligned = true}, {"TMA", "slower loader"}},
    {of<EachRow>, {.types = {e4m3, e4m3, f32}, .tile = {128, 80}}},
    {of<Statistics>, {.types = {bf16, bf16, bf16}, .tile = {64, 128}, .split_k = 2}},
    {of<Casts>, {.types = {s8, s8, f32}, .wide = true}},
    {of<Comparisons>, {.wide = true}},
    {of<Mapped>, {.types = {f16, f16, f16}, .wide = true}},
    {of<FarPartners>, {.tile = {128, 256}, .cluster = {2, 1}, .wide = true}},
    {of<FarPartners>, {.layouts = "rcc", .unaligned = true, .wide = true}},
    {of<Rotary<32>>, {.types = {bf16, bf16, bf16}, .tile = {64, 128}, .split_k = 4, .wide = true}},
    {of<Backward>, {.types = {bf16, bf16, f32}, .cluster = {1, 2}, .wide = true}},
    {of<Gram>, {.layouts = "rrr", .wide = true}},
    {of<Swapped>, {.types = {bf16, bf16, bf16}, .layouts = "rcc", .cluster = {2, 2}, .wide = true}},
    {of<Eight>, {.split_k = 2, .wide = true}},
    {of<EightAlike>, {.types = {bf16, bf16, bf16}, .tile = {128, 64}, .wide = true}},
    {of<Integers>, {.types = {s8, s8, s8}, .wide = true}},
    {of<Gated>, {.types = {e4m3, e4m3, bf16}, .tile = {128, 64}, .split_k = 2, .wide = true}},
    {of<GatedSaved>, {.layouts = "ccc", .tile = {64, 64}, .unaligned = true, .long_k = true, .wide = true}},
    {of<SharedRight>, {.cluster = {1, 2}, .wide = true}, {"load `w` once"}},
    {of<Unlike>, {.wide = true}},
    {of<AddedUnlike>, {.tile = {64, 64}, .split_k = 3, .serial = true, .long_k = true, .wide = true}},
    {of<AddedShared>, {.split_k = 12, .wide = true}, {"load `x` once, into one accumulator"}},
    {of<AddedAndApart>, {.types = {bf16, bf16, bf16}, .cluster = {2, 2}, .wide = true}},
    {of<EachColumn>, {.tile = {256, 64}, .cluster = {2, 1}, .wide = true}},
    {of<Whole>, {.types = {f32, f32, f32}, .precision = tf32, .wide = true}},
    {of<OldTotals>, {.layouts = "rcc", .wide = true}},
    {of<Silenced>, {.unaligned = true, .wide = true}},
    {of<Swapped>, {.types = {f32, f16, f32}, .precision = split_f16, .wide = true}},
    {of<Added>, {.types = {s8, s8, s32}, .unaligned = true, .wide = true}},
    {of<Statistics>, {.types = {bf16, bf16, bf16}, .sweep = 3, .wide = true}},
    {of<GatedSaved>, {.types = {bf16, bf16, bf16}, .sweep = 4, .wide = true}},
    {of<Gram>, {.types = {f16, f16, c32}, .side = c32, .wide = true}},
    {of<GatedSaved>, {.types = {f16, f16, f16}, .sum = f16, .wide = true}},
  })
  .on(Backend::sm90, Family::any, {
    {of<Gated>, {.types = {f32, f32, f32}, .precision = tf32, .tile = {64, 64}, .wide = true}},
    {of<Added>, {.types = {f32, f32, f32}, .precision = split_f16, .tile = {64, 64}, .wide = true}},
  });

// As most are written: the library picks the kernel, the tile and the slices for each problem.
inline constexpr Table defaults = Table{"defaults"}
  .on(Backend::sm90, Family::any, {
    {of<Added>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true}, {"sm90 wgmma", "sm90 mma", "one accumulator"}},
    {of<CrossEntropy>, {.types = {bf16, bf16, bf16}, .tile = chosen}},
    {of<Gated>, {.types = {bf16, bf16, bf16}, .tile = chosen, .unaligned = true, .wide = true}, {"in the cluster", "warps 1x8x1", "first copied"}},
    {of<Saved>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}, {"thin kernel", "warps 1x8x1", "tile 128x128"}},
    {of<Rotary<1>>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<Rotary<32>>, {.types = {bf16, bf16, bf16}, .layouts = "rrc", .tile = chosen, .wide = true}},
    {of<FarPartners>, {.types = {e4m3, e4m3, bf16}, .tile = chosen, .wide = true}},
    {of<Nearest>, {.tile = chosen, .wide = true}},
    {of<ColumnSum>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<Scaled>, {.types = {bf16, bf16, bf16}, .tile = chosen, .wide = true}},
    {of<OwnDepth>, {.tile = chosen, .wide = true}},
    {of<Added>, {.tile = chosen, .unaligned = true, .invariant = true, .wide = true}},
    {of<EachColumn>, {.side = f64, .tile = chosen, .wide = true}},
  });
// clang-format on

}  // namespace layers::tables
