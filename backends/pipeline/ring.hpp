/// @file
/// The ring of stages between the warps that load and the warps that multiply.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/mbarrier.hpp>
#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::pipeline {

/// What comes with a tile's first stage: which tile it is.
///
/// Finding a tile takes divisions. The loading thread has time for them, but a warp that multiplies
/// would do them with the tensor cores idle.
/// @tparam Int  holds the problem's sizes and its number of tiles
template <class Int>
struct alignas(16) Order {
  Int batch;             ///< The matrix.
  Int row;               ///< The tile's first row.
  Int column;            ///< Its first column.
  Int tile;              ///< Its number.
  Int steps;             ///< Stages of factors in each pass over k. If 0, this stage is empty.
  int slice;             ///< Which slice of k it is, or -1 if there are no more tiles.
  std::int16_t rows;     ///< How many of its rows are in the output.
  std::int16_t columns;  ///< How many of its columns are.
};
static_assert(16 + sizeof(Order<Index>) == BlockLayout::label_bytes);

/// One role's place in the ring.
///
/// Each stage has a barrier that says it is full and one that says it is empty. Each lap of the
/// ring is one phase of both, so the parity of the lap is all that a waiting thread needs.
/// @ingroup pipeline
class Ring {
 public:
  /// The first stage of the first lap. All lanes of a warp construct it together.
  HEDDLE_DEVICE explicit Ring(const BlockLayout& layout)
      : layout_(layout),
        base_(ptx::uniform(static_cast<int>(ptx::shared_address(ptx::shared_memory())))) {}

  /// Sets up stage number @p stage for @p fillers and @p emptiers arrivals.
  HEDDLE_DEVICE void set_up(int stage, int fillers, int emptiers) const {
    ptx::mbarrier_init(base_ + label(stage), fillers);
    ptx::mbarrier_init(base_ + label(stage) + 8, emptiers);
  }

  /// The stage.
  [[nodiscard]] HEDDLE_DEVICE char* data() const {
    return ptx::shared_memory() + stage_ * layout_.stage_bytes;
  }
  /// The stage's shared address.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t address() const {
    return base_ + stage_ * layout_.stage_bytes;
  }
  /// The barrier that says the stage is full.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t full() const { return base_ + label(stage_); }
  /// The barrier that says the stage is empty.
  [[nodiscard]] HEDDLE_DEVICE std::uint32_t empty() const { return full() + 8; }
  /// The place of the stage's Order.
  [[nodiscard]] HEDDLE_DEVICE char* order() const {
    return ptx::shared_memory() + label(stage_) + 16;
  }

  /// Waits until this lap's contents have landed in the stage.
  HEDDLE_DEVICE void wait_until_full() const { ptx::mbarrier_wait(full(), parity_); }
  /// Waits until the whole cluster is done with the last lap's. On the first lap it is.
  HEDDLE_DEVICE void wait_until_empty() const { ptx::mbarrier_wait(empty(), parity_ ^ 1); }

  /// Moves to the next stage.
  HEDDLE_DEVICE void advance() {
    if (++stage_ == layout_.stages) {
      stage_ = 0;
      parity_ ^= 1;
    }
  }

 private:
  [[nodiscard]] HEDDLE_DEVICE int label(int stage) const {
    return layout_.labels + BlockLayout::label_bytes * stage;
  }

  const BlockLayout& layout_;
  std::uint32_t base_;
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace heddle::backends::pipeline
