/// @file
/// The kernel of SIMT, WMMA, Volta, Turing and Ampere.
#pragma once

#include <heddle/backends/concepts.hpp>
#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/multistage/main_loop.hpp>

namespace heddle::backends {

/// A whole GEMM: for each of the block's tiles, the main loop and then the epilogue.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup multistage
template <class P, Epilogue E>
struct GemmKernel {
  static constexpr int threads = P::threads;              ///< Threads in a block.
  static constexpr int blocks_per_sm = P::blocks_per_sm;  ///< Blocks that must fit the registers.

  typename P::LoaderA::Source a;  ///< The left factor.
  typename P::LoaderB::Source b;  ///< The right factor.
  RasterScheduler scheduler;      ///< The order of the work.
  TileWriter<E> drain;            ///< Where sums go.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const auto warp_index = static_cast<unsigned>(ptx::warp_index());
    scheduler.for_each<Index>(
        ptx::shared_memory(), ptx::thread_index() == 0, [] { ptx::sync_block(); }, 1,
        [&](Index item) {
          const Work work = scheduler.at(item);
          ptx::wait_for_earlier_kernels();
          WarpTile<P> warp(warp_index);
          if (work.k_begin < work.k_end && drain.epilogue.tree.needs_product()) {
            MainLoop<P>(a, b, scheduler.size, work).run(warp, work.k_begin, work.k_end);
          }
          // The main loop has no registers to spare for remembering where the tile goes.
          finish(warp, scheduler.at(ptx::afresh(work.item)),
                 static_cast<int>(warp_index % (P::warps_m * P::warps_n)));
          ptx::sync_block();
        });
  }

 private:
  // The stages are free by now, so each warp takes a piece of them for its patch.
  HEDDLE_DEVICE void finish(const WarpTile<P>& warp, const Work& work, int owner) const {
    using StagingTile = typename P::StagingTile;
    const StagingTile patch{ptx::shared_memory() + owner * StagingTile::bytes,
                            warp.layer * 32 + ptx::lane_index()};
    drain.run(patch, work, owner, warp.steps_m, [&](int band) {
      warp.store_band(band, patch);
      const Index row = work.row + warp.row + band * StagingTile::rows;
      const Index column = work.column + warp.column;
      return Place{row, column, inside(scheduler.size.m - row, StagingTile::rows),
                   inside(scheduler.size.n - column, StagingTile::columns)};
    });
  }
};

}  // namespace heddle::backends
