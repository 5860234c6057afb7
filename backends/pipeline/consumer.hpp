/// @file
/// The warps that multiply.
#pragma once

#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/tile/running_total.hpp>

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
  static constexpr bool promotes = Mma::run_length > 0;
  // Whether the warps read each stage themselves, to widen a factor or for its scales.
  static constexpr bool decodes = Mma::widens || Mma::scales;
  using Second = typename P::Second;
  // Whether two products come in turn, each into an accumulator of its own.
  static constexpr bool switches = Second::in_turn && Second::planes == 2;
  // Whether a twin's panel goes on where the right factor's ends, so that one instruction of twice
  // the width takes both. That reads the left factor once. ptxas wants an instruction to fit the
  // registers that a thread starts with, whatever it takes later.
  static constexpr bool fuses = Second::rights * Second::planes == 4 && !decodes &&
                                2 * P::tile_n <= (P::registers > 128 ? 256 : 128) &&
                                (Mma::b_along_k || (!P::fitted && P::tile_n % 64 == 0));

 public:
  /// The accumulators of each 64 rows, for the widest tile. A second plane is as a second such
  /// tile, to the right of it.
  using Sums = Array<Array<std::uint32_t, Second::planes * words<P::tile_n>>, P::row_blocks>;

  /// Whether two consumers share each tile of @p layout.
  HEDDLE_DEVICE static bool cooperate(const BlockLayout& layout) {
    return P::warps == 8 && !P::alternates && (!P::fitted || layout.tile_m > wgmma_rows);
  }

  /// The consumer that is warpgroup number @p group.
  HEDDLE_DEVICE Consumer(const BlockLayout& layout, int group)
      : layout_(layout),
        ring_(layout),
        group_(group),
        top_(ptx::uniform(cooperate(layout) ? group * P::row_blocks * wgmma_rows : 0)),
        warp_top_(decodes ? top_ + (ptx::warp_index() & 3) * Mma::m : 0),
        // Every block that shares loads writes into this one's stages, so lane i tells rank i among
        // them. The shuffle keeps the compiler from working that out again for each k-tile.
        tells_(ptx::shuffle(
            (ptx::lane_index() ^ ptx::cluster_rank()) < layout.sharers() ? ptx::lane_index() : -1,
            ptx::lane_index())) {
    if (takes_turns() && group == 1) pass_turn(0);
  }

  /// Its first row in each tile.
  [[nodiscard]] HEDDLE_DEVICE int top() const { return top_; }

  /// Waits until the other consumer has issued its tile of @p depth, and moves past its stages.
  HEDDLE_DEVICE void skip_tile(int depth) {
    ring_.skip(most(Mma::products * ceil_div(depth, P::tile_k), 1));
    wait_for_turn(group_);
  }

  /// Ends that wait of the other's.
  HEDDLE_DEVICE void let_other_start() const { pass_turn(group_ ^ 1); }

  /// Waits for the next tile, and says which it is.
  [[nodiscard]] HEDDLE_DEVICE Tile<Count> next_tile() const {
    ring_.wait_until_full();
    // Only the lane that gives this block its stage back reads it. racecheck would not see that the
    // others are done by then.
    const int reader = ptx::cluster_rank();
    Array<int, sizeof(Tile<Count>) / 4> read{};
    if (ptx::lane_index() == reader) read = ptx::load_shared<decltype(read)>(ring_.tile());
    detail::repeat<read.size>([&](int i) { read[i] = ptx::shuffle(read[i], reader); });
    return detail::bit_cast<Tile<Count>>(read);
  }

  /// Says that the next tile's first @p k_tiles are the first product's.
  HEDDLE_DEVICE void switch_after(Count k_tiles) { firsts_ = k_tiles; }

  /// Sets @p sums to the product of @p tile.
  /// @param writer  sends the last tile's results on their way, between the first k-tiles
  /// @param last    called once, if possible while the last k-tile runs
  template <DeferredWriter Writer, class Last>
  HEDDLE_DEVICE void multiply(Sums& sums, const Tile<Count>& tile, Writer& writer, Last last) {
    const Count k_tiles = ceil_div(tile.depth, P::tile_k);
    if (k_tiles == 0) {
      ring_.wait_until_full();
      give_stage_back();
    }
    // A consumer whose rows are all past the edge only hands the stages back.
    const int columns =
        top() < tile.rows || takes_turns() ? (fuses ? layout_.tile_n : tile.columns) : 0;
    constexpr bool two_levels = sums_in_runs<typename Mma::Sum>;
    const Count run =
        two_levels ? ceil_div(backends::run_length_for(tile.depth), P::tile_k) : k_tiles;
    RunningTotal<sizeof(Sums) / 4> total;
    Count left = k_tiles;
    HEDDLE_NO_UNROLL
    do {
      const bool first = left == k_tiles;
      const Count length = least(left, run);
      if constexpr (decodes) {
        if (columns <= P::tile_n - Mma::n || !writer.all_for_tma()) writer.flush();
        if (length > 0) with_width(columns, [&]<int N>() { run_decoded<N>(sums, length, writer); });
      } else if constexpr (promotes) {
        const Count low = first ? (Mma::products - 1) * k_tiles : 0;
        if (length > 0)
          with_width(columns, [&]<int N>() { run_and_promote<N>(sums, low, length); });
      } else {
        if constexpr (switches) zero<P::tile_n>(sums);
        if (length > 0) start_run(sums, length, columns, writer);
      }
      left -= length;
      if (!two_levels || left == 0) last();
      if constexpr (!promotes && !decodes) finish<P::tile_n>(sums, length > 0);
      if constexpr (fuses && P::fitted) part_planes(sums);
      // The tensor cores idle here, so a usual tile passes the empty and the long by one branch.
      if (k_tiles == 0 || run < k_tiles) {
        if (two_levels && first) total.clear();
        for_each_word<P::tile_n>([&](int block, int i) {
          const std::uint32_t word = k_tiles == 0 ? 0 : sums[block][i];
          const auto add = [&] {
            return total.add(block * sums[0].size + i, detail::bit_cast<float>(word));
          };
          sums[block][i] = two_levels ? detail::bit_cast<std::uint32_t>(add()) : word;
        });
      }
    } while (two_levels && left > 0);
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
    if (takes_turns() && group_ == 0) wait_for_turn(0);
  }

 private:
  // Left alone, two warpgroups that promote or widen finish their wgmmas together, and then both do
  // that while the tensor cores stand idle. Taking turns, one does it while the other multiplies.
  // Those that scale their sums fall out of step by themselves, and would only pay for the barrier.
  [[nodiscard]] HEDDLE_DEVICE bool takes_turns() const {
    return (promotes || Mma::widens) && !Mma::scales && cooperate(layout_);
  }

  // Visits the registers of `N` columns of each plane, which follow each other if they are `Fused`.
  template <int N, bool Fused = false, class Visit>
  HEDDLE_DEVICE static void for_each_word(Visit visit) {
    detail::repeat<P::row_blocks * Second::planes * words<N>>([&](int i) {
      const int part = i / words<N>;
      visit(part / Second::planes,
            part % Second::planes * words<(Fused ? N : P::tile_n)> + i % words<N>);
    });
  }

  // Each warpgroup waits for its turn at a named barrier of its own, at which the other arrives.
  HEDDLE_DEVICE static void wait_for_turn(int group) {
    ptx::named_barrier_sync<2 * warpgroup_threads>(first_turn_barrier + group);
  }
  HEDDLE_DEVICE static void pass_turn(int group) {
    ptx::named_barrier_arrive<2 * warpgroup_threads>(first_turn_barrier + group);
  }

  // The width is part of the instruction, so a kernel whose tiles are fitted to each problem holds
  // one loop for each width, and finds the narrowest that covers a tile by halving a range.
  template <int Low = P::general || promotes || decodes || P::alternates ? P::narrowest : 0,
            int High = P::tile_n, class Visit>
  HEDDLE_DEVICE void with_width(int columns, Visit visit) const {
    constexpr int middle = Low == 0 ? 0 : (Low + High) / 2 / Mma::n * Mma::n;
    if constexpr (Low == High) {
      visit.template operator()<High>();
    } else if (columns <= middle) {
      with_width<Low, middle>(columns, visit);
    } else {
      with_width<most(middle + Mma::n, P::narrowest), High>(columns, visit);
    }
  }

  // Starts a sum of some `k_tiles`. While results wait, it stops between them to send a box.
  template <class Writer>
  HEDDLE_DEVICE void start_run(Sums& sums, Count k_tiles, int columns, Writer& writer) {
    HEDDLE_NO_UNROLL
    for (Count done = 0;; ++done) {
      const Count next = writer.waiting() ? done + 1 : k_tiles;
      with_width(columns, [&]<int N>() { start<N>(sums, done, next); });
      if (next == k_tiles) return;
      writer.send_one();
    }
  }

  // If the compiler put any zero off until a wgmma runs, it would wait after every one.
  template <int N>
  HEDDLE_DEVICE static void zero(Sums& sums) {
    for_each_word<N>([&](int block, int i) {
      sums[block][i] = static_cast<std::uint32_t>(ptx::unknown_zero());
      ptx::wgmma_fence_register(sums[block][i]);
    });
  }

  // Starts k-tiles [from, to) of a sum. If it switches accumulators, both must start as zeros.
  template <int N>
  HEDDLE_DEVICE void start(Sums& sums, Count from, Count to) {
    if constexpr (switches) {
      const Count middle = from + least(firsts_, to - from);
      firsts_ -= middle - from;
      if (from < middle) start_in<N, 0>(sums, from, middle);
      if (middle < to) start_in<N, 1>(sums, middle, to);
    } else {
      start_in<N, 0>(sums, from, to);
    }
  }

  // Each k-tile is issued before the one before it is waited for, so the tensor cores never run
  // dry. Only then is that one's stage handed back.
  template <int N, int Plane>
  HEDDLE_DEVICE void start_in(Sums& sums, Count from, Count to) {
    Count k_tile = from;
    HEDDLE_NO_UNROLL
    do {
      ring_.wait_until_full();
      // Rows that came by cp.async. The producer would have to wait for them to fence them itself.
      if constexpr (P::indexed) ptx::fence_proxy_async();
      if (takes_turns()) wait_for_turn(group_);
      ptx::wgmma_fence();
      detail::repeat<(N == 0 ? 0 : P::panels * P::row_blocks)>([&](int i) {
        const int block = i % P::row_blocks;
        const std::uint32_t panel = ring_.local_address() + i / P::row_blocks * layout_.panel_bytes;
        issue<most(N, Mma::n), Plane>(sums[block], panel, (top_ + block * wgmma_rows) * line_bytes,
                                      switches || i != block || k_tile > 0);
      });
      if (takes_turns()) pass_turn(group_ ^ 1);
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      release(in_use_, k_tile > 0);
      in_use_ = ring_.empty();
      ring_.advance();
    } while (++k_tile < to);
  }

  // Multiplies the factors at `panel`, from `rows` bytes into the left one on.
  template <int N, int Plane, class Words>
  HEDDLE_DEVICE void issue(Words& sums, std::uint32_t panel, int rows, bool add) const {
    const std::uint32_t a = panel + rows;
    const std::uint32_t b = panel + layout_.a_bytes;
    if constexpr (fuses) {
      Mma::template multiply<2 * N>(sums, a, b, add);
    } else {
      Mma::template multiply<N, Plane * P::tile_n>(sums, a, b, add);
      if constexpr (Second::exists && !Second::in_turn) {
        const std::uint32_t twin = panel + layout_.pair_bytes;
        Mma::template multiply<N, (Second::planes - 1) * P::tile_n>(
            sums, Second::has_left ? twin + rows : a, Second::has_left ? b : twin,
            add || Second::planes == 1);
      }
    }
  }

  // Moves the second half of such an instruction's sums to the second plane. A branch for each
  // width would make the compiler spill.
  HEDDLE_DEVICE void part_planes(Sums& sums) const {
    if (layout_.tile_n == P::tile_n) return;
    constexpr int step = words<Mma::n>;
    constexpr int plane = words<P::tile_n>;
    HEDDLE_UNROLL
    for (int i = plane - step - 1; i >= 0; --i) {
      std::uint32_t word = sums[0][plane + i];
      HEDDLE_UNROLL
      for (int first = step; first < plane; first += step) {
        if (i < first && layout_.tile_n == first / step * Mma::n) word = sums[0][first + i];
      }
      sums[0][plane + i] = word;
    }
  }

  template <int N, bool Fused = false>
  HEDDLE_DEVICE void finish(Sums& sums, bool started) const {
    ptx::wgmma_wait<0>();
    release(in_use_, started);
    for_each_word<N, Fused>([&](int block, int i) { ptx::wgmma_fence_register(sums[block][i]); });
  }

  // Sums `low` k-tiles of products with a low part, and then some `k_tiles` of others. The first
  // are small enough to be promoted only once.
  template <int N>
  HEDDLE_DEVICE void run_and_promote(Sums& total, Count low, Count k_tiles) {
    constexpr Count longest = ceil_div(Mma::run_length, P::tile_k);
    total = {};
    Sums part{};
    Count length = low > 0 ? low : least(k_tiles, longest);
    float scale = low > 0 ? Mma::low_scale : 1;
    Count left = low + k_tiles;
    HEDDLE_NO_UNROLL
    do {
      if constexpr (switches) zero<N>(part);
      start<N>(part, 0, length);
      finish<N, fuses>(part, true);
      for_each_word<N, fuses>([&](int block, int i) {
        total[block][i] =
            detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(total[block][i]) +
                                            scale * detail::bit_cast<float>(part[block][i]));
      });
      left -= length;
      length = least(left, longest);
      scale = 1;
    } while (left > 0);
  }

  // Sums some `k_tiles`, each of which is done before the next starts.
  template <int N, class Writer>
  HEDDLE_DEVICE void run_decoded(Sums& total, Count k_tiles, Writer& writer) {
    ring_.wait_until_full();
    typename Mma::template StageSum<P, N> sum(total, ring_, layout_, {top_, warp_top_});
    HEDDLE_NO_UNROLL
    do {
      const std::uint32_t empty = ptx::opaque(ring_.empty());
      // Only the widest loop has this, as it is much code.
      const auto meanwhile = [&] {
        if (N == P::tile_n && writer.waiting()) writer.template send_one<true>();
      };
      const auto move_on = [&] {
        if (k_tiles == 1) return;
        ring_.advance();
        ring_.wait_until_full();
      };
      const auto done = [&] {
        ptx::sync_warp();
        release(empty, true);
      };
      const auto in_turn = [&](auto issue) {
        if (takes_turns()) wait_for_turn(group_);
        issue();
        if (takes_turns()) pass_turn(group_ ^ 1);
      };
      if constexpr (Mma::widens) {
        sum.add_stage(in_turn, move_on, done);
      } else {
        sum.add_stage(meanwhile, move_on, done);
      }
    } while (--k_tiles > 0);
    ring_.advance();
  }

  HEDDLE_DEVICE void release(std::uint32_t barrier, bool wanted) const {
    ptx::mbarrier_arrive_cluster(barrier, tells_, wanted && tells_ >= 0);
  }

  const BlockLayout& layout_;
  Ring ring_;
  int group_;
  int top_;
  int warp_top_;              // The warp's first row, if it decodes.
  int tells_;                 // The rank of the block to which this lane hands stages back, or -1.
  Count firsts_ = 0;          // The first product's k-tiles that are still to come.
  std::uint32_t in_use_ = 0;  // The empty barrier of the stage that the running k-tile reads.
};

}  // namespace heddle::backends::pipeline
