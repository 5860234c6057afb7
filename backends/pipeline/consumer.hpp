/// @file
/// The warps that multiply.
#pragma once

#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/ptx/tma.hpp>

namespace heddle::backends::pipeline {

/// Hopper's main loop: one warpgroup's rows of each tile, times all its columns.
/// @tparam P  the Policies
/// @ingroup pipeline
template <class P>
class Consumer {
  using Mma = typename P::Mma;
  using Count = typename P::Count;
  template <int N>
  static constexpr int words = Mma::template Form<N>::words;
  // Left alone, two warpgroups finish their runs together, and then both add while the tensor cores
  // stand idle. Taking turns, one adds while the other multiplies.
  static constexpr bool takes_turns = Mma::run_length > 0 && P::warps == 8;
  static constexpr int instructions = P::panels * P::row_blocks * Mma::k_steps;  // In a k-tile.
  // The turn passes so many instructions before the last, so that the other's queue up behind them.
  static constexpr int early = 2;

 public:
  /// The accumulators of each 64 rows, for the widest tile.
  using Sums = Array<Array<std::uint32_t, words<P::tile_n>>, P::row_blocks>;

  /// The consumer that is warpgroup number @p group.
  HEDDLE_DEVICE Consumer(const BlockLayout& layout, int group)
      : layout_(layout), ring_(layout), group_(group) {
    if (takes_turns && group == 1) pass_turn(0);
  }

  /// Waits for the next tile, and says which it is.
  [[nodiscard]] HEDDLE_DEVICE Tile<Count> next_tile() const {
    ring_.wait_until_full();
    // Only the lane that gives this block its stage back reads it. racecheck would not see that the
    // others are done by then.
    const int reader = ptx::block_index() & (layout_.cluster() - 1);
    Array<int, sizeof(Tile<Count>) / 4> read{};
    if (ptx::lane_index() == reader) read = ptx::load_shared<decltype(read)>(ring_.tile());
    repeat<read.size>([&](int i) { read[i] = ptx::shuffle(read[i], reader); });
    return bit_cast<Tile<Count>>(read);
  }

  /// Sets @p sums to the product of the tile in @p tile.
  /// @param writer  sends the last tile's results on their way, between the first k-tiles
  /// @param last    called once, if possible while the last k-tile runs
  template <DeferredWriter Writer, class Last>
  HEDDLE_DEVICE void multiply(Sums& sums, const Tile<Count>& tile, Writer& writer, Last last) {
    const Count k_tiles = ceil_div(tile.depth, P::tile_k);
    if (k_tiles == 0) give_stage_back();
    if constexpr (Mma::run_length > 0) {
      with_width(tile.columns, [&]<int N>() { run_and_promote<N>(sums, k_tiles); });
      last();
    } else {
      HEDDLE_NO_UNROLL
      for (Count done = 0; done < k_tiles;) {
        const Count next = writer.waiting() ? done + 1 : k_tiles;
        with_width(tile.columns, [&]<int N>() { start<N>(sums, done, next); });
        if (writer.waiting()) writer.send_one();
        done = next;
      }
      last();
      finish<P::tile_n>(sums, k_tiles > 0);
      if (k_tiles == 0) sums = {};
    }
  }

  /// Waits for the ring's next stage, which holds something other than factors.
  [[nodiscard]] HEDDLE_DEVICE const char* take_stage() const {
    ring_.wait_until_full();
    return ring_.data();
  }

  /// Ends the warp's use of that stage.
  HEDDLE_DEVICE void give_stage_back() {
    ptx::fence_proxy_async();  // TMA's next write must not overtake this lane's reads.
    ptx::sync_warp();
    release(ring_.empty(), true);
    ring_.advance();
  }

  /// Takes the turn that was passed last, so that no barrier is left half full.
  HEDDLE_DEVICE void end() const {
    if (takes_turns && group_ == 0) wait_for_turn(0);
  }

 private:
  // Each warpgroup waits for its turn at a named barrier of its own, at which the other arrives.
  HEDDLE_DEVICE static void wait_for_turn(int group) {
    ptx::named_barrier_sync<2 * warpgroup_threads>(first_turn_barrier + group);
  }
  HEDDLE_DEVICE static void pass_turn(int group) {
    ptx::named_barrier_arrive<2 * warpgroup_threads>(first_turn_barrier + group);
  }

  // The width is part of the instruction, so a kernel whose tiles are fitted to each problem holds
  // one loop for each width, and finds the narrowest that covers a tile by halving a range.
  template <int Low = P::narrowest, int High = P::tile_n, class Visit>
  HEDDLE_DEVICE void with_width(int columns, Visit visit) const {
    constexpr int middle = (Low + High) / 2 / Mma::n * Mma::n;
    if constexpr (Low == High) {
      visit.template operator()<High>();
    } else if (columns <= middle) {
      with_width<Low, middle>(columns, visit);
    } else {
      with_width<middle + Mma::n, High>(columns, visit);
    }
  }

  // Starts k-tiles [from, to) of a sum. Each is issued before the one before it is waited for, so
  // the tensor cores never run dry. Only then is that one's stage handed back.
  template <int N>
  HEDDLE_DEVICE void start(Sums& sums, Count from, Count to) {
    Count k_tile = from;
    HEDDLE_NO_UNROLL
    do {
      ring_.wait_until_full();
      if (takes_turns) wait_for_turn(group_);
      ptx::wgmma_fence();
      repeat<instructions>([&](int i) {
        const int block = i / Mma::k_steps % P::row_blocks;
        const std::uint32_t panel =
            ring_.local_address() + i / (Mma::k_steps * P::row_blocks) * layout_.panel_bytes;
        const bool first = i == block * Mma::k_steps && k_tile == 0;
        Mma::template multiply<N>(sums[block],
                                  panel + (group_ * P::row_blocks + block) * 64 * line_bytes,
                                  panel + layout_.a_bytes, i % Mma::k_steps, !first);
        if (takes_turns && i == instructions - 1 - early) pass_turn(group_ ^ 1);
      });
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      release(in_use_, k_tile > 0);
      in_use_ = ring_.empty();
      ring_.advance();
    } while (++k_tile < to);
  }

  template <int N>
  HEDDLE_DEVICE void finish(Sums& sums, bool started) const {
    ptx::wgmma_wait<0>();
    release(in_use_, started);
    repeat<P::row_blocks * words<N>>(
        [&](int i) { ptx::wgmma_fence_register(sums[i / words<N>][i % words<N>]); });
  }

  // The products with low parts are small enough to make one long run.
  template <int N>
  HEDDLE_DEVICE void run_and_promote(Sums& total, Count k_tiles) {
    constexpr Count longest = ceil_div(Mma::run_length, P::tile_k);
    total = {};
    Sums part{};
    Count length = Mma::splits ? (Mma::products - 1) * k_tiles : least(k_tiles, longest);
    float scale = Mma::low_scale;
    HEDDLE_NO_UNROLL
    for (Count left = Mma::products * k_tiles; left > 0;
         left -= length, length = least(left, longest), scale = 1) {
      start<N>(part, 0, length);
      finish<N>(part, true);
      repeat<P::row_blocks * words<N>>([&](int i) {
        std::uint32_t& sum = total[i / words<N>][i % words<N>];
        sum = bit_cast<std::uint32_t>(bit_cast<float>(sum) +
                                      scale * bit_cast<float>(part[i / words<N>][i % words<N>]));
      });
    }
  }

  // Every block of the cluster writes into this one's stages, so lane i tells block i.
  HEDDLE_DEVICE void release(std::uint32_t barrier, bool wanted) const {
    ptx::mbarrier_arrive_cluster(barrier, ptx::lane_index(),
                                 wanted && ptx::lane_index() < layout_.cluster());
  }

  const BlockLayout& layout_;
  Ring ring_;
  int group_;
  std::uint32_t in_use_ = 0;  // The empty barrier of the stage that the running k-tile reads.
};

}  // namespace heddle::backends::pipeline
