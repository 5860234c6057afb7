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
  /// The size of a stage's label: a full and an empty barrier, and an Order.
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

/// What a kernel fixes of its BlockLayout when it is compiled.
/// @ingroup pipeline
struct BlockPlan {
  int panels;       ///< Pairs of panels in a stage.
  int warps;        ///< Warps that multiply.
  int stages;       ///< Stages, or 0 for as many as fit.
  int patch_bytes;  ///< The size of a warp's StagingTile.
  bool trims_a;     ///< Whether the left factor's panel may have fewer rows than the tile.
  bool b_along_k;   ///< Whether the right factor's lines run along k.
  int most_inputs;  ///< How many matrices it can bring for a BoxWriter, or -1 if it has none.

  /// Whether a BoxWriter can serve an expression that reads @p inputs matrices.
  [[nodiscard]] constexpr bool takes(int inputs) const { return inputs <= most_inputs; }

  /// The layout for @p choice, in a problem of @p m rows.
  [[nodiscard]] constexpr BlockLayout layout(const Choice& choice, Index m) const {
    const Shape& tile = choice.tile;
    // Of a few rows only those are loaded, which leaves room for more stages. The instruction reads
    // on into other data, for sums that are never stored.
    const int rows =
        trims_a && m < tile.m ? round_up(static_cast<int>(m), 8 * choice.cluster.n) : tile.m;
    const int panel = (rows + panel_rows(tile.n, b_along_k)) * line_bytes;
    const int warp = choice.boxes == 0 ? patch_bytes : choice.boxes * box_bytes;
    const int results = most(warps * warp, (tile.m - rows) * line_bytes);
    return {tile.n,
            choice.cluster.m,
            choice.cluster.n,
            rows * line_bytes,
            panel,
            panels * panel,
            choice.stages,
            choice.boxes,
            warp,
            choice.stages * panels * panel + results,
            choice.stagger};
  }

  /// Divides shared memory between stages and results, in @p choice.
  void lay_out(Choice& choice, const CallProfile& call) const {
    const int room = call.shared_bytes;
    const auto fit = [&](int boxes) {
      choice.boxes = boxes;
      choice.stages = 0;
      const BlockLayout bare = layout(choice, call.size.m);
      const int fitting =
          least((room - bare.bytes()) / (bare.stage_bytes + BlockLayout::label_bytes),
                BlockLayout::most_stages);
      choice.stages = stages != 0 ? stages : most(fitting, 2);
      choice.shared_bytes = layout(choice, call.size.m).bytes();
      return bare.stage_bytes;
    };
    const int inputs = fit(2) / (choice.tile.m * line_bytes);
    if (!call.writes_boxes || choice.slices > 1 || call.inputs > least(inputs, most_inputs)) {
      fit(0);
    } else {
      // Room for a whole tile's results lets all its stores overlap the next tile. That is worth a
      // stage only where tiles are so short that storing is most of the work.
      const int wanted = call.size.k <= 4 * choice.tile.k ? least(choice.stages, 3) : choice.stages;
      fit(4);
      if (choice.stages < wanted || choice.shared_bytes > room) fit(2);
    }
    choice.stagger = choice.boxes > 0 ? stagger_for(choice, call) : 0;
  }

  /// Blocks that run in step would all ask DRAM for the expression's matrices at once, and leave it
  /// idle while they multiply. Over enough waves it pays to spread their starts over the time that
  /// DRAM takes for one wave's, at about 8 bytes a clock for each SM.
  static int stagger_for(const Choice& choice, const CallProfile& call) {
    const Index blocks = choice.tiling().count(call.size) * choice.cluster.count();
    if (ceil_div(blocks, call.sms) * call.inputs < 8) return 0;
    const int bits = choice.tile.m * choice.tile.n * call.output_bits * call.inputs;
    return bits / 64 / call.sms;
  }
};

}  // namespace heddle::backends::pipeline
