/// @file
/// Hopper's kernel.
#pragma once

#include <heddle/backends/pipeline/box_writer.hpp>
#include <heddle/backends/pipeline/consumer.hpp>
#include <heddle/backends/pipeline/producer.hpp>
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
  static constexpr int threads = P::threads;  ///< Threads in a block.
  static constexpr int blocks_per_sm = 1;     ///< Blocks that must fit the registers.
  using Maps = ResultMaps<P, E>;              ///< What TMA knows of the epilogue.

  typename P::LoaderA a;  ///< The left factor.
  typename P::LoaderB b;  ///< The right factor.
  Maps results;           ///< The output and the expression's matrices.
  BlockLayout layout;     ///< The tile, the cluster and shared memory.
  S scheduler;            ///< The order of the work. An item is a whole cluster's tiles.
  TileWriter<E> writer;   ///< Where sums go.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const int warp = ptx::warp_index();
    Producer<P, Maps> producer(a, b, results, layout);
    // A block starts only when the last kernel's has left its SM, so nothing hides its start. The
    // warps therefore share it: some set up the mbarriers while another finds the first tile.
    set_up(warp);
    ptx::cluster_arrive_relaxed();
    ptx::let_next_kernel_start();
    Tile<typename P::Count> first{};
    if (!P::general && warp == P::warps) {
      first = producer.tile_of(scheduler, scheduler.first_item(layout.cluster()));
      if (ptx::elect_one()) producer.warm_up(first, k_begin(first));
    }
    ptx::cluster_wait();

    // setmaxnreg moves registers from the producer, which needs few, to the consumers.
    if (warp >= P::warps) {
      ptx::setmaxnreg<P::registers, P::loader_registers>();
      if (P::general || (warp == P::warps && ptx::elect_one())) produce(producer, first);
    } else {
      ptx::setmaxnreg<P::registers, P::consumer_registers>();
      consume();
    }
  }

 private:
  using Sums = typename Consumer<P>::Sums;
  using Count = typename P::Count;
  static constexpr bool has_boxes = writes_boxes<P, E>;

  [[nodiscard]] HEDDLE_DEVICE Count k_begin(const Tile<Count>& tile) const {
    return scheduler.template k_begin<Count>(tile.slice);
  }

  HEDDLE_DEVICE void set_up(int warp) const {
    const Ring ring(layout);
    if (warp < P::warps && ptx::elect_one()) {
      if (warp == P::warps - 1) prefetch_maps();
      HEDDLE_NO_UNROLL
      for (int stage = warp; stage < layout.stages; stage += P::warps)
        ring.set_up(stage, P::general ? P::loaders : 1, P::warps * layout.cluster());
      ptx::fence_mbarrier_init();
    }
  }

  HEDDLE_DEVICE void prefetch_maps() const {
    if constexpr (!P::general) {
      if (scheduler.size.k > 0) ptx::prefetch_tensor_map(a.map);
      if (scheduler.size.k > 0) ptx::prefetch_tensor_map(b.map);
      if (results.stores) ptx::prefetch_tensor_map(results.maps[0]);
      if (results.stores && layout.tile_n % Maps::strip != 0 && layout.tile_n < results.columns)
        ptx::prefetch_tensor_map(results.rests[0]);
    }
  }

  // A bit for each matrix that comes through the ring.
  [[nodiscard]] HEDDLE_DEVICE unsigned live_inputs() const {
    unsigned live = 0;
    if (Maps::inputs == 0 || layout.boxes == 0) return live;
    nodes::for_each_leaf<true>(writer.epilogue.tree, [&]<class Node>(const Node& /*leaf*/) {
      if constexpr (nodes::InputOf<Node, Kind::matrix>) live |= 1U << Node::slot % 32;
    });
    return live;
  }

  HEDDLE_DEVICE void produce(Producer<P, Maps>& producer, Tile<Count> tile) const {
    const auto sync = [] {
      if constexpr (P::general) ptx::named_barrier_sync<P::loaders, false>(producer_barrier);
    };
    ptx::wait_for_earlier_kernels();
    if (live_inputs() != 0) ptx::spin(layout.stagger * ptx::block_index());
    char* scratch = ptx::shared_memory() + layout.scratch();
    // The first tile has been found already. Items that are drawn may come to it later, or never.
    Count found = scheduler.first_item(layout.cluster());
    scheduler.template for_each<Count>(
        scratch, producer.leads(), sync, layout.cluster(), [&](Count item) {
          if (P::general || item != found) tile = producer.tile_of(scheduler, item);
          found = item;
          if (!nodes::needs_product(writer.epilogue.tree)) tile.depth = 0;
          producer.send(tile, k_begin(tile), live_inputs());
        });
    producer.finish();
  }

  HEDDLE_DEVICE void consume() const {
    const int warp = ptx::warp_index();  // Asked again, or the producer would hold it too.
    const int top = warp / 4 * 64 * P::row_blocks + warp % 4 * P::Mma::m;
    char* space = ptx::shared_memory() + layout.results(warp);
    Consumer<P> consumer(layout, warp / 4);
    ptx::wait_for_earlier_kernels();
    std::conditional_t<has_boxes, BoxWriter<P, E>, NoWriter> boxes(writer.epilogue, results, layout,
                                                                   space);
    HEDDLE_NO_UNROLL
    for (auto tile = consumer.next_tile(); tile.slice != no_more_tiles;
         tile = consumer.next_tile()) {
      Sums sums;
      consumer.multiply(sums, tile, boxes, [&] {
        if (layout.boxes > 0) boxes.begin(tile.part(top, 0, P::Mma::m, P::tile_n));
      });
      if constexpr (has_boxes) {
        if (layout.boxes > 0) {
          write_strips(consumer, boxes, sums, top);
          continue;
        }
      }
      write_staged<P>(writer, sums, tile, top, space);
      boxes.forget();
    }
    boxes.flush();
    consumer.end();
    // The block must not end while TMA still reads its boxes.
    ptx::tma_store_wait_read<0>();
  }

  template <class Writer>
  HEDDLE_DEVICE void write_strips(Consumer<P>& consumer, Writer& boxes, const Sums& sums,
                                  int top) const {
    const bool staged = live_inputs() != 0;
    repeat<Writer::strips>([&](int strip) {
      if (Maps::inputs > 0 && strip * Maps::strip >= layout.tile_n) return;
      const char* stage = staged ? consumer.take_stage() : ptx::shared_memory();
      boxes.add(sums[0], strip, stage + top * line_bytes);
      if (staged) consumer.give_stage_back();
    });
  }

  // Stands in for the BoxWriter of a kernel that cannot have one.
  struct NoWriter {
    template <class... Ts>
    HEDDLE_DEVICE explicit NoWriter(const Ts&... /*arguments*/) {}
    HEDDLE_DEVICE static void begin(const Tile<Count>& /*part*/) {}
    HEDDLE_DEVICE static bool waiting() { return false; }
    HEDDLE_DEVICE static void send_one() {}
    HEDDLE_DEVICE static void flush() {}
    HEDDLE_DEVICE static void forget() {}
  };
};

}  // namespace heddle::backends::pipeline
