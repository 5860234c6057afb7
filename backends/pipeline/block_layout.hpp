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
/// The first of the two at which a consumer's warps meet to fill a box together.
inline constexpr int first_box_barrier = 4;
/// The one at which all consumers meet to merge the States of reductions.
inline constexpr int fold_barrier = 6;
/// The one at which a block that is in no cluster waits until its ring is set up.
inline constexpr int start_barrier = 7;
/// The rows of one wgmma.
inline constexpr int wgmma_rows = 64;

/// The most registers that a thread's sums may take. A consumer has 240, and needs some for itself.
inline constexpr int most_sum_registers = 192;

/// The bytes of a line in a stage: one period of the swizzle. A panel is a tile of that depth.
inline constexpr int line_bytes = 128;
/// The size of a box of results: a warp's 16 rows, each of one line.
inline constexpr int box_bytes = 16 * line_bytes;

/// The rows of a panel that holds @p rows, if its lines run along k (@p along_k) or not.
constexpr int panel_rows(int rows, bool along_k) { return along_k ? rows : round_up(rows, 64); }

/// A block's tile and its shared memory: the stages, then each multiplying warp's space for its
/// results, then any BlockFolds, then each stage's label, then any stage's ScaleTable%s.
/// @ingroup pipeline
struct BlockLayout {
  /// More stages than this only make DRAM jump between more rows.
  static constexpr int most_stages = 16;
  /// The size of a stage's label: its full and its empty mbarrier, and room for a Tile.
  static constexpr int label_bytes = 64;

  int tile_m;       ///< Rows of a block's tile.
  int tile_n;       ///< Its columns.
  int cluster_m;    ///< Blocks down a cluster, which share the right factor: 1 or 2.
  int cluster_n;    ///< Blocks across it, which share the left one: 1 or 2.
  int cluster_k;    ///< Such groups of blocks along k, which add their sums at the end.
  int a_bytes;      ///< The size of the left factor's panel. The right one's follows it.
  int pair_bytes;   ///< The size of both. The panel of a twin follows them.
  int panel_bytes;  ///< The size of all of those.
  /// The size of a stage, which holds one or more such sets. But a narrow left factor has one panel
  /// for the whole stage. The right one's then follow each other, `panel_bytes` apart.
  int stage_bytes;
  int stages;       ///< Stages in the ring.
  int boxes;        ///< A warp's boxes of results, or 0 if it has a StagingTile instead.
  int warp_bytes;   ///< The size of those.
  int labels;       ///< The offset of the labels.
  int units;        ///< The `width_step`s of a tile that each such group owns.
  int spare_units;  ///< How many groups, the first, own one more.
  int stagger = 0;  ///< The clocks from one block's start to the next's.
  /// Whether a block knows its first tile, and that it reads the factors, before earlier kernels
  /// are done.
  bool looks_ahead = true;
  bool one_wave = false;          ///< Whether no block has a second tile.
  std::uint16_t table_bytes = 0;  ///< The size of each stage's ScaleTable%s.
  int warm_pieces = 0;  ///< The pieces of k, two panels deep, that L2 fetches ahead at the start.

  /// Blocks that share their loads.
  [[nodiscard]] HEDDLE_HOST_DEVICE int sharers() const { return cluster_m * cluster_n; }
  /// Blocks in a cluster.
  [[nodiscard]] HEDDLE_HOST_DEVICE int cluster() const { return sharers() * cluster_k; }
  /// The `width_step`s of a tile that the groups before number @p deep own.
  [[nodiscard]] HEDDLE_HOST_DEVICE int units_before(int deep) const {
    return deep * units + least(deep, spare_units);
  }
  /// The offset of the space of multiplying warp number @p warp.
  [[nodiscard]] HEDDLE_HOST_DEVICE int results(int warp) const {
    return stages * stage_bytes + warp * warp_bytes;
  }
  /// The offset of 16 bytes for the scheduler's word, or for the mbarriers of a ClusterSum.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr int scratch() const {
    return labels + label_bytes * stages;
  }
  /// The offset of the first stage's ScaleTable%s.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr int tables() const { return scratch() + 16; }
  /// The size of it all.
  [[nodiscard]] constexpr int bytes() const { return tables() + stages * table_bytes; }
};

}  // namespace heddle::backends::pipeline
