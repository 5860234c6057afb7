/// @file
/// Hopper's kernel.
#pragma once

#include <heddle/backends/pipeline/box_writer.hpp>
#include <heddle/backends/pipeline/cluster_sum.hpp>
#include <heddle/backends/pipeline/consumer.hpp>
#include <heddle/backends/pipeline/mend_overflow.hpp>
#include <heddle/backends/pipeline/producer.hpp>
#include <heddle/backends/pipeline/register_folder.hpp>
#include <heddle/backends/pipeline/staged_writer.hpp>
#include <heddle/backends/schedule/concepts.hpp>

namespace heddle::backends::pipeline {

/// A whole GEMM by one block on each SM, whose warps have different roles.
///
/// One or two warpgroups multiply and store. The threads after them find the block's tiles and load
/// them. The two roles meet only at the mbarriers of the Ring.
/// @tparam P  the Policies
/// @ingroup pipeline
template <class P, Epilogue E, Scheduler S>
struct SpecialisedKernel {
  static constexpr int threads = P::threads;              ///< Threads in a block.
  static constexpr int blocks_per_sm = P::blocks_per_sm;  ///< Blocks that must fit the registers.
  using Maps = ResultMaps<P, E>;                          ///< What TMA knows of the epilogue.

  typename P::Loaders factors;  ///< The factors.
  Maps results;                 ///< The output and the expression's matrices.
  BlockLayout layout;           ///< The tile, the cluster and shared memory.
  S scheduler;                  ///< The order of the work. An item is a whole cluster's tiles.
  TileWriter<E> writer;         ///< Where sums go.
  Turns turns;                  ///< The depths of the products.
  FoldBytes fold_bytes;         ///< The size of the States of reductions.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const int warp = ptx::warp_index();
    Producer<P, Maps> producer(factors, turns, results, layout);
    // A block starts only when the last kernel's has left its SM, so little hides its start. The
    // warps therefore share it: the consumers set up the ring, while the producer finds the first
    // tile and its helpers fetch the tensor maps and that tile's start.
    // setmaxnreg moves registers from the producer, which needs few, to the consumers.
    if (warp >= P::warps) {
      ptx::setmaxnreg<P::registers, P::loader_registers>();
      if (layout.cluster() > 1) ptx::cluster_arrive_relaxed();
      Tile<Count> first{};
      if (warp == helper<0> && ptx::elect_one()) prefetch_maps();
      if constexpr (foresees) {
        first = producer.tile_of(scheduler, ptx::cluster_index());
        warm_up<0>(producer, first, warp);
        warm_up<1>(producer, first, warp);
      }
      if (!all_stay && warp != P::warps) return;
      wait_for_set_up();
      if constexpr (P::scaled) {
        if (warp != P::warps) return produce_scales(producer);
      }
      if (P::manned || ptx::elect_one()) produce(producer, first);
    } else {
      set_up(warp);
      if (layout.cluster() > 1) ptx::cluster_arrive_relaxed();
      wait_for_set_up();
      ptx::setmaxnreg<P::registers, P::consumer_registers>();
      consume(producer);
    }
  }

 private:
  using Sums = typename Consumer<P>::Sums;
  using Count = typename P::Count;
  static constexpr bool has_boxes = writes_boxes<P, E>;
  // Whether the first tile is found before the roles part. With groups that takes their ends.
  static constexpr bool foresees = !P::manned && S::groups == Grouping::none;
  // Whether the whole of the producer's warpgroup has work after the start.
  static constexpr bool all_stay = P::manned || P::scaled;
  // The other warps of the producer's warpgroup, or its own if it has none.
  template <int I>
  static constexpr int helper = least(P::warps + 1 + I, threads / 32 - 1);
  using Writer = std::conditional_t<has_boxes, BoxWriter<P, E>, NoWriter>;

  [[nodiscard]] HEDDLE_DEVICE Count k_begin(const Tile<Count>& tile) const {
    return scheduler.template k_begin<Count>(tile.slice);
  }

  HEDDLE_DEVICE void set_up(int warp) const {
    const Ring ring(layout);
    if (ptx::elect_one()) {
      const int readers = team();  // The warps that read each stage.
      if constexpr (P::fitted) {
        if (warp == P::warps - 2 && layout.cluster_k > 1) ClusterSum<P>::set_up(layout, readers);
      }
      HEDDLE_NO_UNROLL
      for (int stage = warp; stage < layout.stages; stage += P::warps)
        ring.set_up(stage, Producer<P, Maps>::arrivals, readers * layout.sharers());
      ptx::fence_mbarrier_init();
    }
  }

  // Without a cluster, the cluster's barrier would become one that waits for the helpers too.
  // The two roles come here by different calls.
  HEDDLE_DEVICE void wait_for_set_up() const {
    if (layout.cluster() > 1) {
      ptx::cluster_wait();
    } else {
      ptx::named_barrier_sync<all_stay ? threads : 32 * (P::warps + 1), false>(start_barrier);
    }
  }

  template <int Side>
  HEDDLE_DEVICE void warm_up(const Producer<P, Maps>& producer, const Tile<Count>& tile,
                             int warp) const {
    if (warp == helper<1 + Side> && layout.looks_ahead && ptx::elect_one())
      producer.template warm_up<Side>(tile, k_begin(tile), live_planes());
  }

  HEDDLE_DEVICE void prefetch_maps() const {
    if constexpr (!P::general) {
      factors.a.prefetch_maps();
      factors.b.prefetch_maps();
      if constexpr (P::Second::has_left) factors.a2.prefetch_maps();
      if constexpr (P::Second::has_right) factors.b2.prefetch_maps();
      if (E::Stores::scatters) return;
      if (results.stores) ptx::prefetch_tensor_map(results.maps[0]);
      if (results.stores && results.width % Maps::strip != 0 && results.width < results.columns)
        ptx::prefetch_tensor_map(results.rests[0]);
    }
  }

  // A bit for each accumulator that the expression needs.
  [[nodiscard]] HEDDLE_DEVICE int live_planes() const {
    if (P::Second::planes == 1) return 1;
    return (nodes::needs_product(writer.epilogue.tree, 1) ? 1 : 0) |
           (nodes::needs_product(writer.epilogue.tree, 2) ? 2 : 0);
  }

  // A bit for each matrix that comes through the ring.
  [[nodiscard]] HEDDLE_DEVICE unsigned live_inputs() const {
    unsigned live = 0;
    if (Maps::inputs == 0 || layout.boxes == 0) return live;
    nodes::for_each_leaf<true>(writer.epilogue.stores(), [&]<class Node>(const Node& /*leaf*/) {
      if constexpr (nodes::InputOf<Node, Kind::matrix>) live |= 1U << Node::slot % 32;
    });
    return live;
  }

  HEDDLE_DEVICE void produce(Producer<P, Maps>& producer, Tile<Count> tile) const {
    const auto sync = [] {
      if constexpr (P::manned) ptx::named_barrier_sync<P::loaders, false>(producer_barrier);
    };
    if (!foresees || !layout.looks_ahead || live_inputs() != 0) ptx::wait_for_earlier_kernels();
    if (live_inputs() != 0) ptx::spin(layout.stagger * ptx::block_index());
    char* scratch = ptx::shared_memory() + layout.scratch();
    // The first tile has been found already. Items that are drawn may come to it later, or never.
    Count found = ptx::cluster_index();
    const auto send = [&](const auto& locator, Count item) {
      if (!foresees || item != found) tile = producer.tile_of(locator, item);
      found = item;
      if (!nodes::needs_product(writer.epilogue.tree)) tile.depth = 0;
      producer.send(tile, locator.k_origin() + locator.template k_begin<Count>(tile.slice),
                    live_planes(), live_inputs());
    };
    scheduler.template for_each<Count>(scratch, producer.leads(), sync, ptx::cluster_index(),
                                       ptx::cluster_count(), send);
    producer.finish();
  }

  // Follows `produce` from stage to stage. Such a kernel's items are never drawn.
  HEDDLE_DEVICE void produce_scales(const Producer<P, Maps>& producer) const {
    ScaleProducer<P> scales(factors, layout);
    if (!layout.looks_ahead) ptx::wait_for_earlier_kernels();
    const auto send = [&](const auto& locator, Count item) {
      Tile<Count> tile = producer.tile_of(locator, item);
      if (!nodes::needs_product(writer.epilogue.tree)) tile.depth = 0;
      scales.send(tile, locator.template k_begin<Count>(tile.slice), live_planes());
      if (live_inputs() != 0) scales.pass(ceil_div(layout.tile_n, Maps::strip));
    };
    scheduler.template for_each<Count>(
        nullptr, false, [] {}, ptx::cluster_index(), ptx::cluster_count(), send);
    scales.finish();
  }

  HEDDLE_DEVICE void consume(const Producer<P, Maps>& producer) const {
    const int warp = ptx::warp_index();  // Asked again, or the producer would hold it too.
    Consumer<P> consumer(layout, warp / 4);
    if (warp >= 4 && !consumer.cooperate(layout) && !P::alternates) return;
    Writer boxes(writer.epilogue, results, layout, warp);
    Tile<Count> tile{};
    if constexpr (foresees && !P::alternates)
      tile = producer.tile_of(scheduler, ptx::cluster_index());
    ptx::wait_for_earlier_kernels();
    ptx::let_next_kernel_start();
    if constexpr (P::alternates) {
      take_in_turn(consumer, boxes, warp);
    } else {
      if (!foresees || !layout.looks_ahead || !nodes::needs_product(writer.epilogue.tree))
        tile = consumer.next_tile();
      HEDDLE_NO_UNROLL
      for (; tile.slice != no_more_tiles; tile = consumer.next_tile()) {
        if constexpr (P::Second::in_turn)
          consumer.switch_after(ceil_div(producer.first_depth(tile, k_begin(tile)), P::tile_k));
        take(tile, consumer, boxes, warp);
        if (layout.one_wave) break;
      }
    }
    boxes.flush();
    consumer.end();
    // The block must not end while TMA still reads its boxes.
    ptx::tma_store_wait_read<0>();
  }

  // Multiplies a `tile` and writes its results.
  HEDDLE_DEVICE void take(const Tile<Count>& tile, Consumer<P>& consumer, Writer& boxes,
                          int warp) const {
    const bool in_cluster = P::fitted && layout.cluster_k > 1;
    const bool boxed = P::exchanged || (has_boxes && layout.boxes > 0);
    const int top = consumer.top() + warp % 4 / Writer::team * P::Mma::m;
    Tile<Count> own = tile;
    Sums sums;
    consumer.multiply(sums, tile, boxes, [&] {
      if constexpr (P::fitted) {
        if (in_cluster) own = ClusterSum<P>::share_of(layout, tile);
      }
      if (boxed) boxes.begin(own.part(top, 0, Writer::team * P::Mma::m, P::tile_n));
    });
    mend(sums, tile, consumer, warp);
    if constexpr (P::fitted) {
      if (in_cluster) ClusterSum<P>::add(sums[0], layout, own, warp);
    }
    if constexpr (has_boxes) {
      if (boxed) return write_strips(consumer, boxes, sums, own, top, warp);
    }
    if constexpr (!P::exchanged) {
      pipeline::write_staged<P>(writer, sums, own, top, ptx::shared_memory() + layout.results(warp),
                                folds_at(layout.results(team()), warp), [&] { sync_team(); });
      boxes.forget();
    }
  }

  // Takes every other tile, whole, and evaluates it while the other consumer has the tensor cores.
  HEDDLE_DEVICE void take_in_turn(Consumer<P>& consumer, Writer& boxes, int warp) const {
    const int stride = ptx::cluster_count();
    const auto items = static_cast<int>(scheduler.items);
    const int depth =
        nodes::needs_product(writer.epilogue.tree) ? static_cast<int>(scheduler.size.k) : 0;
    HEDDLE_NO_UNROLL
    for (int item = ptx::cluster_index() + warp / 4 * stride; item < items; item += 2 * stride) {
      if (item >= stride) consumer.skip_tile(depth);
      const Tile<int> tile = consumer.next_tile();
      int top = warp % 4 * P::Mma::m;
      Sums sums;
      consumer.multiply(sums, tile, boxes, [&] {
        if (item + stride < items) consumer.let_other_start();
        boxes.begin(tile.part(top, 0, P::Mma::m, P::tile_n));
      });
      mend(sums, tile, consumer, warp);
      HEDDLE_NO_UNROLL
      for (;;) {
        write_strips(consumer, boxes, sums, tile, top, warp);
        top += wgmma_rows;
        if (top >= P::tile_m) break;
        sums[0] = sums[1];  // The lower rows go through the same code.
        boxes.begin(tile.part(top, 0, P::Mma::m, P::tile_n));
      }
    }
  }

  HEDDLE_DEVICE void mend([[maybe_unused]] Sums& sums, [[maybe_unused]] const Tile<Count>& tile,
                          [[maybe_unused]] const Consumer<P>& consumer,
                          [[maybe_unused]] int warp) const {
    if constexpr (P::tma_rounds) {
      const Tile<int> part =
          tile.part(consumer.top() + warp % 4 * P::Mma::m, 0, P::tile_m, P::tile_n);
      pipeline::mend_overflow<P>(sums, part, factors.a.view, factors.b.view, k_begin(tile));
    }
  }

  // The warps that share each tile.
  [[nodiscard]] HEDDLE_DEVICE int team() const { return Consumer<P>::cooperate(layout) ? 8 : 4; }

  HEDDLE_DEVICE void sync_team() const {
    if (team() == 8) {
      ptx::named_barrier_sync<2 * warpgroup_threads>(fold_barrier);
    } else {
      ptx::named_barrier_sync<warpgroup_threads>(fold_barrier);
    }
  }

  [[nodiscard]] HEDDLE_DEVICE BlockFolds folds_at(int offset, int warp) const {
    return {ptx::shared_memory() + offset,
            fold_bytes,
            {layout.tile_m, layout.tile_n, P::tile_k},
            {team(), 1, 1},
            warp,
            0};
  }

  template <class Boxes>
  HEDDLE_DEVICE void write_strips(Consumer<P>& consumer, Boxes& boxes, const Sums& sums,
                                  [[maybe_unused]] const Tile<int>& tile, int top,
                                  [[maybe_unused]] int warp) const {
    // Reductions come first, since they may read the old values of outputs.
    if constexpr (E::reduces) {
      const Tile<int> part = tile.part(top, 0, P::Mma::m, P::tile_n);
      RegisterFolder<P, E, std::remove_cvref_t<decltype(sums[0])>>(sums[0], part, boxes.vectors())
          .run(writer.epilogue, writer.folds, tile, folds_at(layout.results(0), warp),
               [&] { sync_team(); });
    }
    const bool staged = live_inputs() != 0;
    detail::repeat<Boxes::strips>([&](int strip) {
      if (Maps::inputs > 0 && strip * Maps::strip >= layout.tile_n) return;
      const char* stage = staged ? consumer.take_stage() : ptx::shared_memory();
      boxes.add(sums[0], strip, {stage + top * line_bytes, layout.tile_m * line_bytes});
      if (staged) consumer.give_stage_back();
    });
  }
};

}  // namespace heddle::backends::pipeline
