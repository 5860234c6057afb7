/// @file
/// The ring of stages between the warps that load and the warps that multiply.
#pragma once

#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/mbarrier.hpp>
#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::sm90 {

/// How one launch lays out its blocks. Shared memory holds the stages, then each multiplying
/// warp's space for its results, then the barriers.
/// @ingroup sm90
struct BlockLayout {
  static constexpr int most_stages = 32;  ///< What the barriers have room for.
  /// A full and an empty barrier for each stage, and the scheduler's word.
  static constexpr int barrier_bytes = 16 * most_stages + 16;

  int tile_m;       ///< Rows of a block's tile.
  int tile_n;       ///< Its columns.
  int cluster_m;    ///< Blocks down a cluster, which share the right factor.
  int cluster_n;    ///< Blocks across it, which share the left one.
  int a_bytes;      ///< The size of the left factor's panel. The right one's follows it.
  int panel_bytes;  ///< The size of both.
  int stage_bytes;  ///< The size of a stage, which holds one or more such pairs.
  int stages;       ///< Stages in the ring.
  int warp_bytes;   ///< A warp's space for results.
  int barriers;     ///< The offset of the barriers.

  /// Blocks in a cluster.
  [[nodiscard]] HEDDLE_HOST_DEVICE int cluster() const { return cluster_m * cluster_n; }
  /// The offset of the space of multiplying warp number @p warp.
  [[nodiscard]] HEDDLE_HOST_DEVICE int results(int warp) const {
    return stages * stage_bytes + warp * warp_bytes;
  }
  /// The offset of the scheduler's word.
  [[nodiscard]] HEDDLE_HOST_DEVICE int scratch() const { return barriers + 16 * most_stages; }
};

/// One role's place in the ring.
///
/// Each stage has a barrier that says it is full and one that says it is empty. Each lap of the
/// ring is one phase of both, so the parity of the lap is all that a waiting thread needs.
/// @ingroup sm90
class Ring {
 public:
  /// The first stage of the first lap. All lanes of a warp construct it together.
  HEDDLE_DEVICE explicit Ring(const BlockLayout& layout)
      : layout_(layout),
        base_(ptx::uniform(static_cast<int>(ptx::shared_address(ptx::shared_memory())))) {}

  /// Sets up stage number @p stage for @p fillers and @p emptiers arrivals.
  HEDDLE_DEVICE void set_up(int stage, int fillers, int emptiers) const {
    ptx::init_barrier(barrier(stage), fillers);
    ptx::init_barrier(barrier(stage) + 8, emptiers);
  }

  /// The stage's offset in shared memory.
  [[nodiscard]] HEDDLE_DEVICE int offset() const { return stage_ * layout_.stage_bytes; }
  /// The stage's shared address.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t address() const { return base_ + offset(); }
  /// The barrier that says the stage is full.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t full() const { return barrier(stage_); }
  /// The barrier that says the stage is empty.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t empty() const { return barrier(stage_) + 8; }

  /// Waits until this lap's tile has landed in the stage.
  HEDDLE_DEVICE void wait_until_full() const { ptx::wait_for_phase(full(), parity_); }
  /// Waits until the whole cluster is done with the last lap's tile. On the first lap it is.
  HEDDLE_DEVICE void wait_until_empty() const { ptx::wait_for_phase(empty(), parity_ ^ 1); }

  /// Moves to the next stage.
  HEDDLE_DEVICE void advance() {
    if (++stage_ == layout_.stages) {
      stage_ = 0;
      parity_ ^= 1;
    }
  }

 private:
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t barrier(int stage) const {
    return base_ + layout_.barriers + 16 * stage;
  }

  const BlockLayout& layout_;
  std::uint32_t base_;
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace heddle::backends::sm90
