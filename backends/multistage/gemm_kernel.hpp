/// @file
/// The kernel of SIMT, WMMA, Volta, Turing and Ampere.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/load/twin_loader.hpp>
#include <heddle/backends/multistage/main_loop.hpp>
#include <heddle/backends/multistage/warp_totals.hpp>
#include <heddle/backends/schedule/concepts.hpp>

namespace heddle::backends::multistage {

/// A whole GEMM: for each of the block's tiles, the main loop and then the epilogue.
/// @tparam P  the Policies
/// @ingroup multistage
template <class P, Epilogue E, Scheduler S>
struct GemmKernel {
  static constexpr int threads = P::threads;              ///< Threads in a block.
  static constexpr int blocks_per_sm = P::blocks_per_sm;  ///< Blocks that must fit the registers.
  /// What its shared memory must start on.
  static constexpr int shared_alignment = P::plan.family == Family::wmma ? 32 : 16;

  typename P::Sources factors;  ///< The factors.
  Turns turns;                  ///< Their depths.
  S scheduler;                  ///< The order of the work.
  TileWriter<E> writer;         ///< Where sums go.
  FoldBytes fold_bytes;         ///< The size of the States of reductions.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const auto warp_index = static_cast<unsigned>(ptx::warp_index());
    const auto sync = [] { ptx::sync_block(); };
    Totals totals;
    scheduler.template for_each<Index>(
        ptx::shared_memory(), ptx::thread_index() == 0, sync, ptx::block_index(),
        ptx::block_count(), [&](const auto& locator, Index item) {
          HEDDLE_NO_UNROLL
          for (int run = 0;; ++run) {
            WarpTile<P> warp(warp_index);
            Tile<Index> tile = locator.at(item);
            multiply(warp, locator, tile, run);
            // A large tile's main loop has no registers to spare for remembering where it goes.
            if constexpr (P::crowded) tile = locator.at(ptx::afresh(item));
            const bool last = finish(warp, tile, run, totals,
                                     static_cast<int>(warp_index % (P::warps_m * P::warps_n)));
            ptx::sync_block();
            if (last) return;
            item = ptx::afresh(item);
          }
        });
  }

 private:
  using Staging = typename P::Staging;
  using Second = typename P::Second;
  static constexpr bool in_runs = sums_in_runs<typename Staging::Sum>;
  struct NoTotals {};
  using Totals = std::conditional_t<in_runs, WarpTotals<Staging, WarpTile<P>::steps_m>, NoTotals>;

  // Adds run number `run` of the tile's slice of k to `warp`. Most slices are one run.
  template <Locator L>
  HEDDLE_DEVICE void multiply(WarpTile<P>& warp, const L& locator, const Tile<Index>& tile,
                              int run) const {
    ptx::wait_for_earlier_kernels();
    ptx::let_next_kernel_start();
    if (tile.depth <= 0 || !nodes::needs_product(writer.epilogue.tree)) return;
    const Index done = Index{run} * short_run;
    const Index length =
        in_runs ? least(run_length_for(tile.depth), tile.depth - done) : tile.depth;
    const Index begin = locator.template k_begin<Index>(tile.slice) + done;
    const Index end = begin + length;
    const Index origin = locator.k_origin();
    if constexpr (Second::in_turn) {
      const Turns own = locator.turns_of(turns);
      if (begin < own.first && needs(0))
        add<0>(warp, left(tile), right(tile), origin + begin, origin + least(end, own.first));
      if (end > own.start && needs(2)) {
        add<Second::planes - 1>(warp, loader<typename P::Left2, 2>(factors.a2, tile),
                                loader<typename P::Right2, 3>(factors.b2, tile),
                                origin + most(begin - own.start, 0), origin + end - own.start);
      }
    } else {
      add<0>(warp, left(tile), right(tile), origin + begin, origin + end);
    }
  }

  template <int Plane, class A, class B>
  HEDDLE_DEVICE static void add(WarpTile<P>& warp, const A& a, const B& b, Index begin, Index end) {
    MainLoop<P, A, B, Plane>(a, b).run(warp, begin, end);
  }

  // Whether factor number `i` is to be read.
  [[nodiscard]] HEDDLE_DEVICE bool needs(int i) const {
    return nodes::needs_product(writer.epilogue.tree, Second::planes_of(i));
  }

  // The Loader of factor number `I`. A twin that must not be read is taken to have no rows.
  template <class Factor, int I>
  [[nodiscard]] HEDDLE_DEVICE auto loader(const typename Factor::Source& view,
                                          const Tile<Index>& tile) const {
    const Index rows = S::groups == Grouping::rows ? tile.row + tile.rows : scheduler.size.m;
    const Index extent = I % 2 == 0 ? rows : scheduler.size.n;
    const bool twin = (I % 2 == 0 ? Second::lefts : Second::rights) == 2;
    const Index first = I % 2 == 0 ? tile.row : tile.column;
    return typename Factor::Copier(view, tile.batch, first, twin && !needs(I) ? first : extent,
                                   I >= 2 && Second::in_turn ? turns.second : turns.first,
                                   ptx::thread_index());
  }

  [[nodiscard]] HEDDLE_DEVICE auto left(const Tile<Index>& tile) const {
    if constexpr (Second::lefts == 1) {
      return loader<typename P::Left, 0>(factors.a, tile);
    } else {
      return TwinLoader<typename P::LoaderA, typename P::Left2::Copier, P::StageA::bytes>{
          loader<typename P::Left, 0>(factors.a, tile),
          loader<typename P::Left2, 2>(factors.a2, tile)};
    }
  }

  [[nodiscard]] HEDDLE_DEVICE auto right(const Tile<Index>& tile) const {
    if constexpr (Second::rights == 1) {
      return loader<typename P::Right, 1>(factors.b, tile);
    } else {
      return TwinLoader<typename P::LoaderB, typename P::Right2::Copier, P::StageB::bytes>{
          loader<typename P::Right, 1>(factors.b, tile),
          loader<typename P::Right2, 3>(factors.b2, tile)};
    }
  }

  // Takes that run's sums to the totals or out of the block, and says whether it was the last.
  // The stages are free by now, so each warp takes a piece of them to stage its sums in.
  HEDDLE_DEVICE bool finish(const WarpTile<P>& warp, const Tile<Index>& tile, int run,
                            [[maybe_unused]] Totals& totals, int owner) const {
    const Staging staging{ptx::shared_memory() + owner * Staging::bytes,
                          warp.layer * 32 + ptx::lane_index()};
    const bool several =
        in_runs && tile.depth > longest_single_run && nodes::needs_product(writer.epilogue.tree);
    const bool last = !several || (Index{run} + 1) * short_run >= tile.depth;
    if constexpr (in_runs) {
      if (several && run == 0) totals.clear();
    }
    const auto fill = [&](int band) {
      warp.store_band(band, staging);
      if constexpr (in_runs) {
        if (several) totals.add(band, staging, warp.layer);
      }
      return tile.part(warp.row + band * Staging::rows, warp.column, Staging::rows,
                       last ? Staging::columns : 0);
    };
    const BlockFolds block{ptx::shared_memory() + P::warps_m * P::warps_n * Staging::bytes,
                           fold_bytes,
                           {P::tile_m, P::tile_n, P::tile_k},
                           {P::warps_m, P::warps_n, P::warps_k},
                           owner % P::warps_m,
                           owner / P::warps_m};
    writer.run(staging, tile, owner, warp.steps_m, fill, last, block, [] { ptx::sync_block(); });
    return last;
  }
};

}  // namespace heddle::backends::multistage
