/// @file
/// How one launch on Hopper divides a block's shared memory.
#pragma once

#include <heddle/backends/plan/plan.hpp>

namespace heddle::backends::pipeline {

/// The threads of four warps, which issue each wgmma together.
inline constexpr int warpgroup_threads = 128;
/// The named barrier at which the producer's threads meet. Number 0 is `__syncthreads`'s.
inline constexpr int producer_barrier = 1;
/// The first of the two at which consumers wait for their turn.
inline constexpr int first_turn_barrier = 2;

/// The most registers that a thread's sums may take. A consumer has 240, and needs some for itself.
inline constexpr int most_sum_registers = 192;

/// The bytes of a line in a stage: one period of the swizzle. A panel is a tile of that depth.
inline constexpr int line_bytes = 128;
/// The size of a box of results: a warp's 16 rows, each of one line.
inline constexpr int box_bytes = 16 * line_bytes;

/// The rows of a panel that holds @p rows, if its lines run along k (@p along_k) or not.
constexpr int panel_rows(int rows, bool along_k) { return along_k ? rows : round_up(rows, 64); }

/// A block's tile and its shared memory: the stages, then each multiplying warp's space for its
/// results, then each stage's label.
/// @ingroup pipeline
struct BlockLayout {
  /// More stages than this only make DRAM jump between more rows.
  static constexpr int most_stages = 16;
  /// The size of a stage's label: its full and its empty mbarrier, and room for a Tile.
  static constexpr int label_bytes = 64;

  int tile_n;       ///< Columns of a block's tile.
  int cluster_m;    ///< Blocks down a cluster, which share the right factor.
  int cluster_n;    ///< Blocks across it, which share the left one.
  int a_bytes;      ///< The size of the left factor's panel. The right one's follows it.
  int panel_bytes;  ///< The size of both.
  int stage_bytes;  ///< The size of a stage, which holds one or more such pairs.
  int stages;       ///< Stages in the ring.
  int boxes;        ///< A warp's boxes of results, or 0 if it has a StagingTile instead.
  int warp_bytes;   ///< The size of those.
  int labels;       ///< The offset of the labels.
  int stagger;      ///< The clocks from one block's start to the next's.

  /// Blocks in a cluster.
  [[nodiscard]] HEDDLE_HOST_DEVICE int cluster() const { return cluster_m * cluster_n; }
  /// The offset of the space of multiplying warp number @p warp.
  [[nodiscard]] HEDDLE_HOST_DEVICE int results(int warp) const {
    return stages * stage_bytes + warp * warp_bytes;
  }
  /// The offset of the scheduler's word.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr int scratch() const {
    return labels + label_bytes * stages;
  }
  /// The size of it all.
  [[nodiscard]] constexpr int bytes() const { return scratch() + 16; }
};

/// The size of the StagingTile of a warp of @p plan.
constexpr int staging_bytes(const Plan& plan) {
  return 8 * (least(plan.tile.n, 128) * plan.sum_bytes + 32);
}

/// The layout of @p plan for @p choice, in a problem of @p m rows, with @p boxes for each warp.
constexpr BlockLayout layout_of(const Plan& plan, const Choice& choice, Index m, int boxes) {
  const Shape& tile = choice.tile;
  const int panels = tile.k * plan.a.bits / (8 * line_bytes);
  // Of a few rows only those are loaded, which leaves room for more stages. The instruction reads
  // on into other data, for sums that are never stored.
  const bool trims = plan.fitted && plan.a.along_k && m < tile.m;
  const int rows = trims ? round_up(static_cast<int>(m), 8 * choice.cluster.n) : tile.m;
  const int panel = (rows + panel_rows(tile.n, plan.b.along_k)) * line_bytes;
  const int warp = boxes == 0 ? staging_bytes(plan) : boxes * box_bytes;
  const int results = most(plan.warps.m * warp, (tile.m - rows) * line_bytes);
  return {tile.n,
          choice.cluster.m,
          choice.cluster.n,
          rows * line_bytes,
          panel,
          panels * panel,
          choice.stages,
          boxes,
          warp,
          choice.stages * panels * panel + results,
          0};
}

/// Whether @p plan has a BoxWriter for an expression that reads @p inputs matrices and whose output
/// has elements of @p bits. Without TMA the loads set the pace, so one would only take time to
/// compile.
constexpr bool has_boxes(const Plan& plan, int bits, int inputs) {
  return plan.a.requirement != OperandRequirement::nothing && plan.tile.m == 16 * plan.warps.m &&
         bits >= 8 && bits <= 32 && inputs <= 3;
}

/// Divides the shared memory of @p call between stages and results.
inline BlockLayout lay_out(const Plan& plan, Choice choice, const CallProfile& call) {
  const auto fit = [&](int boxes) {
    choice.stages = 0;
    const BlockLayout bare = layout_of(plan, choice, call.size.m, boxes);
    const int fitting =
        (call.shared_bytes - bare.bytes()) / (bare.stage_bytes + BlockLayout::label_bytes);
    choice.stages =
        plan.stages != 0 ? plan.stages : most(least(fitting, BlockLayout::most_stages), 2);
    return layout_of(plan, choice, call.size.m, boxes);
  };
  BlockLayout layout = fit(2);
  if (!has_boxes(plan, call.output_bits, call.inputs) || choice.slices > 1 ||
      call.inputs_meet != OperandRequirement::tensor_map ||
      call.inputs * choice.tile.m * line_bytes > layout.stage_bytes)
    return fit(0);
  // Room for a whole tile's results lets all its stores overlap the next tile. That is worth a
  // stage only where tiles are so short that storing is most of the work.
  const int wanted = call.size.k <= 4 * choice.tile.k ? least(layout.stages, 3) : layout.stages;
  if (const BlockLayout roomy = fit(4);
      roomy.stages >= wanted && roomy.bytes() <= call.shared_bytes)
    layout = roomy;
  // Blocks that run in step would all ask DRAM for the expression's matrices at once, and leave it
  // idle while they multiply. Over enough waves it pays to spread their starts over the time that
  // DRAM takes for one wave's, at about 8 bytes a clock for each SM. A full last wave has no time.
  const Index waves = ceil_div(choice.count(call.size) * choice.cluster.count(), call.sms);
  if (waves * call.inputs >= 8 && choice.narrow == 0)
    layout.stagger = choice.tile.m * choice.tile.n * call.output_bits * call.inputs / 64 / call.sms;
  return layout;
}

}  // namespace heddle::backends::pipeline
