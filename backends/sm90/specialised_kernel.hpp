/// @file
/// Hopper's kernel.
#pragma once

#include <heddle/backends/common/drain.hpp>
#include <heddle/backends/concepts.hpp>
#include <heddle/backends/sm90/box_writer.hpp>
#include <heddle/backends/sm90/consumer.hpp>
#include <heddle/backends/sm90/producer.hpp>

namespace heddle::backends::sm90 {

/// A whole GEMM by one block on each SM, whose warpgroups have different roles.
///
/// The first loads, and the others multiply and store. Each role walks through the block's tiles by
/// itself, and they meet only at the barriers of the Ring.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup sm90
template <class P, Epilogue E>
struct SpecialisedKernel {
  static constexpr int threads = P::threads;  ///< Threads in a block.
  static constexpr int blocks_per_sm = 1;     ///< Blocks that must fit the registers.

  typename P::LoaderA a;      ///< The left factor.
  typename P::LoaderB b;      ///< The right factor.
  OutputMap output;           ///< The output, for a BoxWriter.
  BlockLayout layout;         ///< The tile, the cluster and shared memory.
  RasterScheduler scheduler;  ///< The order of the work. An item is a whole cluster's tiles.
  Drain<E> drain;             ///< Where sums go.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const int warp = ptx::warp_index();
    set_up(warp);
    if (warp < 4) {
      if constexpr (P::loader_registers > 0) ptx::give_up_registers<P::loader_registers>();
      produce(warp);
    } else {
      if constexpr (P::loader_registers > 0)
        ptx::claim_registers<(504 - P::loader_registers) / 2>();
      consume(warp - 4);
    }
  }

 private:
  using Mma = typename P::Mma;
  using Sums = typename Consumer<P>::Sums;
  static constexpr int group_rows = 64 * P::row_blocks;

  // None of this touches the operands, so it overlaps the end of the stream's last kernel.
  HEDDLE_DEVICE void set_up(int warp) const {
    if (warp == 0) {
      const int emptiers = layout.tile_m / group_rows * 4 * layout.cluster();
      const Ring ring(layout);
      if (ptx::lane_index() < layout.stages)
        ring.set_up(ptx::lane_index(), P::general ? 128 : 1, emptiers);
      ptx::publish_barriers();
    } else if (warp == 1 && ptx::elect_one()) {
      if constexpr (!P::general) {
        if (scheduler.size.k > 0) ptx::prefetch_map(a.map);
        if (scheduler.size.k > 0) ptx::prefetch_map(b.map);
      }
      if (output.valid) ptx::prefetch_map(output.map);
    }
    if (layout.cluster() > 1) {
      ptx::sync_cluster();
    } else {
      ptx::sync_block();
    }
    ptx::let_next_kernel_start();
  }

  [[nodiscard]] HEDDLE_DEVICE int rank() const {
    return ptx::block_index() & (layout.cluster() - 1);
  }

  // Calls `visit` with each of this block's tiles, and whether it has a product to compute.
  template <class Visit>
  HEDDLE_DEVICE void for_each_tile(Visit visit) const {
    scheduler.for_each(
        ptx::shared_memory() + layout.scratch(), [] { ptx::sync_roles<threads>(); },
        layout.cluster(),
        [&](Work work) {
          work.row += (rank() & (layout.cluster_m - 1)) * layout.tile_m;
          work.column += (rank() >> (layout.cluster_m - 1)) * layout.tile_n;
          visit(work, work.k_begin < work.k_end && drain.epilogue.tree.needs_product());
        });
  }

  HEDDLE_DEVICE void produce(int warp) const {
    const bool loads = P::general || warp == 0;
    Producer<P> producer(a, b, layout, rank());
    for_each_tile([&](const Work& work, bool multiplies) {
      if (!loads || !multiplies) return;
      producer.load(work, [&](auto steps_left) {
        if (steps_left < prefetch_steps && warp == 0)
          prefetch_inputs(work, static_cast<int>(steps_left));
      });
    });
    if (loads) producer.finish();
  }

  // The matrices that the expression reads are fetched into L2 a few rows at a time, during the
  // tile's last steps. The epilogue would otherwise wait for DRAM with the tensor cores idle.
  static constexpr int prefetch_steps = E::Expression::has_matrices ? 16 : 0;
  HEDDLE_DEVICE void prefetch_inputs(const Work& work, int step) const {
    if (!drain.partials.completes(work.slice)) return;
    drain.epilogue.tree.for_each_matrix([&]<class T, class L>(const View<T, L>& view) {
      constexpr int per_line = 8 * line_bytes / bits_of<T>;
      constexpr int lines = ceil_div(P::tile_n, per_line);
      HEDDLE_NO_UNROLL
      for (int i = step * 32 + ptx::lane_index();
           L::along == Along::row && i < layout.tile_m * lines; i += 32 * prefetch_steps) {
        const Index row = work.row + i / lines;
        const int column = i % lines * per_line;
        if (row < scheduler.size.m && column < layout.tile_n &&
            work.column + column < scheduler.size.n) {
          ptx::prefetch_line(view.matrix(work.batch) + view.byte_offset(row, work.column + column));
        }
      }
    });
  }

  HEDDLE_DEVICE void consume(int warp) const {
    const int group_row = warp / 4 * group_rows;
    char* space = ptx::shared_memory() + layout.results(warp);
    Consumer<P> consumer(layout, group_row);
    [[maybe_unused]] auto writer = [&] {
      if constexpr (E::in_registers) {
        return BoxWriter<Mma, E>(drain.epilogue, output, space, layout.warp_bytes);
      } else {
        return nullptr;
      }
    }();
    for_each_tile([&](const Work& work, bool multiplies) {
      if (group_row >= layout.tile_m) return;
      Sums sums;
      if (multiplies) {
        consumer.multiply(
            sums, static_cast<typename P::Count>(ceil_div(work.k_end - work.k_begin, P::tile_k)));
      } else {
        sums = {};
      }
      const Index row = work.row + group_row + warp % 4 * Mma::m;
      const int columns = inside(scheduler.size.n - work.column, layout.tile_n);
      if constexpr (E::in_registers) {
        if (drain.partials.slices == 1) {
          HEDDLE_UNROLL
          for (int i = 0; i < P::row_blocks; ++i) {
            const Place place{row + 64 * i, work.column,
                              inside(scheduler.size.m - row - 64 * i, Mma::m), columns};
            writer.template write<P::tile_n>(sums[i], work.batch, place, layout.tile_n);
          }
          return;
        }
      }
      drain_sums(sums, work, warp, row, columns, space);
    });
    if constexpr (E::in_registers) writer.finish();
  }

  // A band is 8 of the warp's rows and one patch's width of columns.
  HEDDLE_DEVICE void drain_sums(const Sums& sums, const Work& work, int warp, Index row,
                                int columns, char* space) const {
    using Patch = typename P::Patch;
    constexpr int down = 2 * P::row_blocks;
    const int lane = ptx::lane_index();
    const Patch patch{space, lane};
    const int bands = row < scheduler.size.m ? down * ceil_div(columns, Patch::columns) : 0;
    drain.run(patch, work, warp, bands, [&](int band) {
      HEDDLE_UNROLL
      for (int i = 0; i < down * ceil_div(P::tile_n, Patch::columns); ++i) {
        if (i != band) continue;
        const int first = i / down * Patch::columns;
        HEDDLE_UNROLL
        for (int j = 0; j < least(Patch::columns, P::tile_n - first); j += 8) {
          ptx::store_shared(patch.at(lane >> 2, j) + bytes_of<typename Mma::Sum>((lane & 3) * 2),
                            Mma::pair(sums[i % down / 2], (first + j) / 8, i % 2));
        }
      }
      const Index top = row + band % down / 2 * 64 + band % 2 * Patch::rows;
      const int left = band / down * Patch::columns;
      return Place{top, work.column + left, inside(scheduler.size.m - top, Patch::rows),
                   least(columns - left, Patch::columns)};
    });
  }
};

}  // namespace heddle::backends::sm90
