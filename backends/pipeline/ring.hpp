/// @file
/// The ring of stages between the warps that load and the warps that multiply.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/mbarrier.hpp>
#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::pipeline {

/// The size of an mbarrier.
inline constexpr int mbarrier_bytes = 8;

/// The `slice` of the Tile that tells consumers that there are no more.
inline constexpr int no_more_tiles = -1;

/// This block's place in the cluster of @p layout. Ranks count down, then across, then along k.
HEDDLE_DEVICE ClusterPlace place_in_cluster(const BlockLayout& layout) {
  const int rank = ptx::cluster_rank();
  const int column = rank >> (layout.cluster_m - 1);
  return {rank & (layout.cluster_m - 1), column & (layout.cluster_n - 1),
          column >> (layout.cluster_n - 1)};
}

/// One role's place in the ring.
///
/// Each stage has an mbarrier that says it is full and one that says it is empty. Each lap of the
/// ring is one phase of both, so the parity of the lap is all that a waiting thread needs.
///
/// A tile's first stage also brings the Tile itself. Finding one takes divisions, for which the
/// producer has time, but a consumer would do them with the tensor cores idle.
/// @ingroup pipeline
class Ring {
 public:
  /// The first stage of the first lap. All lanes of a warp construct it together.
  HEDDLE_DEVICE explicit Ring(const BlockLayout& layout)
      : layout_(layout),
        base_(static_cast<std::uint32_t>(
            ptx::uniform(static_cast<int>(ptx::shared_address(ptx::shared_memory()))))) {}

  /// Sets up stage number @p stage for @p fillers and @p emptiers arrivals.
  HEDDLE_DEVICE void set_up(int stage, int fillers, int emptiers) const {
    ptx::mbarrier_init(base_ + label(stage), fillers);
    ptx::mbarrier_init(base_ + label(stage) + mbarrier_bytes, emptiers);
  }

  /// The stage.
  [[nodiscard]] HEDDLE_DEVICE char* data() const {
    return ptx::shared_memory() + stage_ * layout_.stage_bytes;
  }
  /// The stage's shared address.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t address() const {
    return base_ + stage_ * layout_.stage_bytes;
  }
  /// The same within this block, as wgmma's descriptors take it. The bits above hold the block's
  /// rank in its cluster.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t local_address() const {
    constexpr std::uint32_t block_window = 1U << 18;
    return address() % block_window;
  }
  /// The mbarrier that says the stage is full.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t full() const { return base_ + label(stage_); }
  /// The mbarrier that says the stage is empty.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t empty() const { return full() + mbarrier_bytes; }
  /// The place of the stage's Tile.
  [[nodiscard]] HEDDLE_DEVICE char* tile() const {
    return ptx::shared_memory() + label(stage_) + 2 * mbarrier_bytes;
  }

  /// The stage's ScaleTable%s, which have so many @p bytes.
  [[nodiscard]] HEDDLE_DEVICE char* tables(int bytes) const {
    return ptx::shared_memory() + layout_.tables() + stage_ * bytes;
  }

  /// Waits until this lap's contents have landed in the stage.
  HEDDLE_DEVICE void wait_until_full() const { ptx::mbarrier_wait(full(), parity_); }
  /// Waits until all blocks that share loads are done with the last lap's. On the first lap it is.
  HEDDLE_DEVICE void wait_until_empty() const { ptx::mbarrier_wait(empty(), parity_ ^ 1); }

  /// Moves to the next stage.
  HEDDLE_DEVICE void advance() {
    if (++stage_ == layout_.stages) {
      stage_ = 0;
      parity_ ^= 1;
    }
  }

  /// Moves past @p count stages.
  HEDDLE_DEVICE void skip(int count) {
    const auto laps = static_cast<int>(static_cast<unsigned>(stage_ + count) /
                                       static_cast<unsigned>(layout_.stages));
    stage_ += count - laps * layout_.stages;
    parity_ ^= laps & 1;
  }

 private:
  static_assert(sizeof(Tile<Index>) == BlockLayout::label_bytes - 2 * mbarrier_bytes);

  [[nodiscard]] HEDDLE_DEVICE int label(int stage) const {
    return layout_.labels + BlockLayout::label_bytes * stage;
  }

  const BlockLayout& layout_;
  std::uint32_t base_;
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace heddle::backends::pipeline
