/// @file
/// The one main loop of SIMT, WMMA, Volta, Turing and Ampere.
///
/// Three things happen at once, a step apart. Loaders copy tiles from global memory into a ring of
/// stages in shared memory. Each warp reads one step of k from the oldest stage into registers.
/// And it multiplies the step that it read a step earlier.
#pragma once

#include <heddle/backends/multistage/warp_tile.hpp>
#include <heddle/backends/ptx/cp_async.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/tile.hpp>

namespace heddle::backends::multistage {

/// Multiplies a block's share of the factors into its warps' accumulators.
/// @tparam P      the Policies
/// @tparam Plane  the accumulator. With twins, the second product goes into the last
/// @ingroup multistage
template <class P, class LoaderA, class LoaderB, int Plane>
class MainLoop {
  static constexpr bool asynchronous = LoaderA::asynchronous || LoaderB::asynchronous;
  static constexpr int ahead = most(P::stages - 1, 1);  // Tiles that are loaded before the loop.

 public:
  /// Prepares to take the factors from @p a and @p b, which stand at k = 0.
  HEDDLE_DEVICE MainLoop(const LoaderA& a, const LoaderB& b) : a_(a), b_(b) {}

  /// Adds the product over k in [@p begin, @p end) to @p warp. Shared memory is then free.
  HEDDLE_DEVICE void run(WarpTile<P>& warp, Index begin, Index end) {
    if constexpr (P::in_order) {
      // Only the first tile of a pass can be at an edge, so such a one at the end is a pass by
      // itself: one that is short, or that may hold the last line of a factor that runs across k.
      constexpr int spared = P::all_along_k ? 0 : 1;
      HEDDLE_NO_UNROLL
      while (begin < end) {
        const Index whole = (end - begin - spared) / P::tile_k * P::tile_k;
        const Index next = whole > 0 ? begin + whole : end;
        pass(warp, begin, next);
        begin = next;
      }
    } else {
      pass(warp, begin, end);
    }
  }

 private:
  HEDDLE_DEVICE void pass(WarpTile<P>& warp, Index begin, Index end) {
    const Index tiles = ceil_div(end - begin, P::tile_k);
    fill_ring(begin, end, tiles);

    int reading = 0;
    int writing = ahead % P::stages * P::stage_bytes;
    issue(0, writing, tiles > ahead);
    wait_for_oldest_tile();
    auto fragments = warp.read(stage(reading), 0);

    HEDDLE_NO_UNROLL
    for (Index left = tiles; left > 0;) {
      HEDDLE_UNROLL
      for (int step = 0; step < P::k_steps; ++step) {
        if (step == P::k_steps - 1) {
          // The last step is in registers, so its stage can be refilled while it is multiplied.
          if constexpr (P::stages == 1) ptx::sync_block();
          publish(writing);
          wait_for_oldest_tile();
          writing = reading;
          reading = reading == (P::stages - 1) * P::stage_bytes ? 0 : reading + P::stage_bytes;
          --left;
        }
        const int next_step = (step + 1) % P::k_steps;
        const auto next = warp.read(stage(reading), next_step);
        issue(next_step, writing, left > ahead);
        warp.template multiply<Plane>(fragments);
        fragments = next;
      }
    }
    if constexpr (asynchronous) ptx::wait_for_copies<0>();
    ptx::sync_block();
  }

  HEDDLE_DEVICE static char* stage(int offset) {
    return P::slim ? ptx::shared_memory_at(offset) : ptx::shared_memory() + offset;
  }

  // Loads the first tiles. Unless the order matters, the one at the end of k, which may be short,
  // goes before the others.
  HEDDLE_DEVICE void fill_ring(Index begin, Index end, Index tiles) {
    move_to(P::in_order ? begin : begin + (tiles - 1) * P::tile_k);
    HEDDLE_NO_UNROLL
    for (int i = 0; i < ahead; ++i) {
      if (i < tiles) {
        char* to = stage(i * P::stage_bytes);
        const int depth = inside(end - k_, P::tile_k);
        a_.load_edge(to, depth);
        b_.load_edge(to + P::a_bytes, depth);
        a_.publish_edge(to, depth);
        b_.publish_edge(to + P::a_bytes, depth);
      }
      if constexpr (asynchronous) ptx::commit_copies();
      move_to(begin + Index{P::in_order ? i + 1 : i} * P::tile_k);
    }
  }

  HEDDLE_DEVICE void move_to(Index k) {
    a_.move(k_, k);
    b_.move(k_, k);
    k_ = k;
  }

  HEDDLE_DEVICE void issue(int part, int offset, bool wanted) {
    a_.issue(part, stage(offset), wanted);
    b_.issue(part, stage(offset + P::a_bytes), wanted);
  }

  HEDDLE_DEVICE void publish(int offset) {
    a_.publish(stage(offset));
    b_.publish(stage(offset + P::a_bytes));
    if constexpr (asynchronous) ptx::commit_copies();
    move_to(k_ + P::tile_k);
  }

  // Each thread waits for its own copies, and the barrier makes that true of everyone's.
  HEDDLE_DEVICE static void wait_for_oldest_tile() {
    if constexpr (asynchronous) ptx::wait_for_copies<ahead - 1>();
    ptx::sync_block();
  }

  LoaderA a_;
  LoaderB b_;
  Index k_ = 0;
};

}  // namespace heddle::backends::multistage
