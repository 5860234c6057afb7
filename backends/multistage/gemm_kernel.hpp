/// @file
/// The kernel of SIMT, WMMA, Volta, Turing and Ampere.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/multistage/main_loop.hpp>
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

  typename P::LoaderA::Source a;  ///< The left factor.
  typename P::LoaderB::Source b;  ///< The right factor.
  S scheduler;                    ///< The order of the work.
  TileWriter<E> writer;           ///< Where sums go.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const auto warp_index = static_cast<unsigned>(ptx::warp_index());
    const auto sync = [] { ptx::sync_block(); };
    scheduler.template for_each<Index>(
        ptx::shared_memory(), ptx::thread_index() == 0, sync, 1, [&](Index item) {
          const Tile<Index> tile = scheduler.at(item, 0, 0);
          ptx::wait_for_earlier_kernels();
          WarpTile<P> warp(warp_index);
          if (tile.depth > 0 && nodes::needs_product(writer.epilogue.tree)) {
            const auto begin = scheduler.template k_begin<Index>(tile.slice);
            MainLoop<P>(a, b, scheduler.size, tile).run(warp, begin, begin + tile.depth);
          }
          // The main loop has no registers to spare for remembering where the tile goes.
          finish(warp, scheduler.at(ptx::afresh(item), 0, 0),
                 static_cast<int>(warp_index % (P::warps_m * P::warps_n)));
          ptx::sync_block();
        });
  }

 private:
  // The stages are free by now, so each warp takes a piece of them to stage its sums in.
  HEDDLE_DEVICE void finish(const WarpTile<P>& warp, const Tile<Index>& tile, int owner) const {
    using Staging = typename P::Staging;
    const Staging staging{ptx::shared_memory() + owner * Staging::bytes,
                          warp.layer * 32 + ptx::lane_index()};
    writer.run(staging, tile, owner, warp.steps_m, [&](int band) {
      warp.store_band(band, staging);
      return tile.part(warp.row + band * Staging::rows, warp.column, Staging::rows,
                       Staging::columns);
    });
  }
};

}  // namespace heddle::backends::multistage
