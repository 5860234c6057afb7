/// @file
/// Divides a block's shared memory, for one way to run a call.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>

namespace heddle::backends::pipeline {

/// The size of the StagingTile of a warp of @p plan: 8 padded rows of up to 128 sums, for each
/// accumulator.
constexpr int staging_bytes(const Plan& plan) {
  return 8 * (least(plan.tile.n, 128) * plan.sum_bytes + 32 * plan.planes);
}

/// Whether a BoxWriter takes an output with elements of @p bits, and @p inputs matrices like it.
constexpr bool fits_boxes(int bits, int inputs) { return bits >= 8 && bits <= 32 && inputs <= 3; }

/// Whether @p plan has one for those. Without TMA the loads set the pace, so it would only take
/// time to compile.
constexpr bool has_boxes(const Plan& plan, int bits, int inputs) {
  return plan.a.requirement != OperandRequirement::nothing && plan.tile.m == 16 * plan.warps.m &&
         fits_boxes(bits, inputs);
}

/// The @p call as two blocks on each SM see it: as a GPU with twice the SMs, each of which has half
/// the shared memory and half the share of DRAM. Clusters would crowd onto some SMs, and leave
/// others idle, so it has no room for any.
inline CallProfile doubled(CallProfile call) {
  constexpr int reserved = 1024;  // By the driver, for each block.
  call.shared_bytes = (call.shared_bytes + reserved) / 2 - reserved;
  call.sms *= 2;
  call.rates.dram /= 2;
  call.clusters = {};
  return call;
}

/// The layout of @p plan for @p choice, in a problem that it sees with @p m rows.
/// @param boxes  a warp's boxes of results
/// @param inputs  the expression's matrices, for whose strips narrow factors leave room in a stage
constexpr BlockLayout layout_of(const Plan& plan, const Choice& choice, Index m, int boxes,
                                int inputs = 0) {
  const Shape& tile = choice.tile;
  const FactorPlan& a = plan.exchanged ? plan.b : plan.a;
  const FactorPlan& b = plan.exchanged ? plan.a : plan.b;
  const bool widens = a.bits < b.bits;
  const int panels = tile.k * b.bits / (8 * line_bytes);
  // Of a few rows only those are loaded, which leaves room for more stages. The instruction reads
  // on into other data, for sums that are never stored.
  const bool trims = plan.fitted && a.along_k && !widens && m < tile.m;
  const int rows = trims ? round_up(static_cast<int>(m), 8 * choice.cluster.n) : tile.m;
  const int columns = panel_rows(tile.n, b.along_k);
  const int lefts = plan.exchanged ? plan.rights() : plan.lefts();
  const int rights = plan.exchanged ? plan.lefts() : plan.rights();
  const int a_bytes = rows * (widens ? tile.k * a.bits / 8 : line_bytes);
  const int b_bytes = columns * line_bytes;
  const int panel = (widens ? 0 : lefts * a_bytes) + rights * b_bytes;
  const int stage = widens ? most(lefts * a_bytes + panels * panel, inputs * tile.m * line_bytes)
                           : panels * panel;
  const int warp = boxes == 0 ? staging_bytes(plan) : boxes * box_bytes;
  const int warps = tile.m == wgmma_rows ? 4 : plan.warps.m;
  const int results =
      most(warps * warp + (boxes == 0 ? plan.fold_bytes : 0), (tile.m - rows) * line_bytes);
  BlockLayout layout{tile.m,
                     tile.n,
                     choice.cluster.m,
                     choice.cluster.n,
                     choice.cluster.k,
                     a_bytes,
                     a_bytes + (widens ? panels : 1) * b_bytes,
                     panel,
                     stage,
                     choice.stages,
                     boxes,
                     warp,
                     choice.stages * stage + results,
                     tile.n / width_step / choice.cluster.k,
                     tile.n / width_step % choice.cluster.k};
  layout.table_bytes = static_cast<std::uint16_t>(plan.table_bytes);
  return layout;
}

/// The layout in which @p plan runs @p call in the way of @p choice: as many stages as fit beside
/// the results.
inline BlockLayout lay_out(const Plan& plan, Choice choice, const CallProfile& call) {
  const Index waves =
      ceil_div(choice.count(call.typical(choice)), call.room_for(choice.cluster.count()));
  const auto fit = [&](int boxes) {
    // Groups are read in whole boxes, however few rows they have in all.
    const Index m =
        call.request.groups == Grouping::rows ? INT32_MAX : choice.oriented(call.size).m;
    choice.stages = 0;
    const int inputs = boxes > 0 ? call.inputs : 0;
    const BlockLayout bare = layout_of(plan, choice, m, boxes, inputs);
    const int fitting = (call.shared_bytes - bare.bytes()) /
                        (bare.stage_bytes + BlockLayout::label_bytes + plan.table_bytes);
    // Narrow weights wait for DRAM, where a longer ring would only delay its first stages.
    const bool widens = plan.a.bits != plan.b.bits;
    const int useful = widens ? most(96 * 1024 / bare.stage_bytes, 6) : fitting;
    choice.stages = plan.stages != 0
                        ? plan.stages
                        : most(least(least(fitting, useful), BlockLayout::most_stages), 2);
    return layout_of(plan, choice, m, boxes, inputs);
  };
  // The expression's matrices come through the ring, which a ClusterSum takes for itself. Beside a
  // BoxWriter, BlockFolds borrow the boxes.
  BlockLayout layout = fit(2);
  if (!has_boxes(plan, call.output_bits, call.inputs) ||
      call.inputs_meet != OperandRequirement::tensor_map || choice.partial_sums() > 1 ||
      (choice.cluster.k > 1 && call.inputs > 0) || plan.fold_bytes > plan.warps.m * 2 * box_bytes ||
      call.inputs * choice.tile.m * line_bytes > layout.stage_bytes)
    return fit(0);
  // Room for a whole tile's results lets all its stores overlap the next tile. That is worth a
  // stage only where tiles are so short that storing is most of the work. Scaled sums leave no
  // registers for results to wait in, so for those it is worth one unless tiles are very long.
  const bool waits_in_boxes =
      plan.scales_sums() && call.outputs == 1 && waves > 1 && choice.tile.n == plan.tile.n;
  const bool brief = call.typical(choice).k <= (waits_in_boxes ? 64 : 4) * choice.tile.k;
  const int wanted = brief ? least(layout.stages, 3) : layout.stages;
  if (const BlockLayout roomy = fit(4);
      roomy.stages >= wanted && roomy.bytes() <= call.shared_bytes)
    layout = roomy;
  // Blocks that run in step would all ask DRAM for the expression's matrices at once, and leave it
  // idle while they multiply. Over enough waves it pays to spread their starts over the time that
  // DRAM takes for one wave's, at about 8 bytes a clock for each SM. A full last wave has no time.
  if (waves * call.inputs >= 8 && choice.narrow == 0)
    layout.stagger = choice.tile.m * choice.tile.n * call.output_bits * call.inputs / 64 / call.sms;
  return layout;
}

/// How many pieces of k, of 256 bytes a line, L2 is to fetch while the blocks of @p choice start.
///
/// DRAM brings about 24 KiB for each SM in that time. More would only keep the first k-tiles
/// waiting behind later ones.
inline int warm_pieces_for(const Choice& choice, const CallProfile& call) {
  constexpr int most_pieces = 16;
  constexpr int lines_per_sm = 24 * 1024 / (2 * line_bytes);
  const Index lines = (call.size.m + call.size.n) * call.size.batch * choice.slices;
  return static_cast<int>(least(most(Index{call.sms} * lines_per_sm / lines, 1), most_pieces));
}

}  // namespace heddle::backends::pipeline
