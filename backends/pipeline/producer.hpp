/// @file
/// The threads that load.
#pragma once

#include <heddle/backends/pipeline/loaders.hpp>
#include <heddle/backends/schedule/raster_scheduler.hpp>

namespace heddle::backends::pipeline {

/// Fills the ring, as far ahead as it has room: into the next tile while this one is being stored.
///
/// With TMA it is one thread. Without, it is one or two warpgroups.
/// @tparam P     the Policies
/// @tparam Maps  the ResultMaps
/// @ingroup pipeline
template <class P, class Maps>
class Producer {
  using Mma = typename P::Mma;
  using Count = typename P::Count;

 public:
  /// The producer of this block. All lanes of a warp construct it together.
  HEDDLE_DEVICE Producer(const typename P::LoaderA& a, const typename P::LoaderB& b,
                         const Maps& maps, const BlockLayout& layout)
      : a_(a),
        b_(b),
        maps_(maps),
        layout_(layout),
        ring_(layout),
        down_(ptx::block_index() & (layout.cluster_m - 1)),
        across_(ptx::block_index() >> (layout.cluster_m - 1) & (layout.cluster_n - 1)) {}

  /// Whether this thread does what only one of the producer's threads may.
  HEDDLE_DEVICE static bool leads() { return !P::general || ptx::thread_index() == 32 * P::warps; }

  /// This block's tile of its cluster's @p work.
  [[nodiscard]] HEDDLE_DEVICE Work share_of(Work work) const {
    work.row += down_ * P::tile_m;
    work.width >>= layout_.cluster_n - 1;
    work.column += across_ * work.width;
    return work;
  }

  /// Starts to fetch a piece of each factor of @p work into L2, which is safe while earlier kernels
  /// still write there. Blocks that want the same rows take different pieces of k, so together they
  /// ask for many steps at once, where each by itself would wait for DRAM again and again.
  HEDDLE_DEVICE void warm_up([[maybe_unused]] const Work& work) const {
    if constexpr (!P::general) {
      const auto piece = [&](unsigned number) {
        return static_cast<Count>(work.k_begin) + static_cast<int>(number % 16) * 2 * Mma::k;
      };
      const Count k_a = piece(work.across);
      const Count k_b = piece(work.down);
      if (k_a < work.k_end) a_.prefetch({work.batch, work.row, k_a, P::parts_a - 1}, across_);
      if (k_b < work.k_end) b_.prefetch({work.batch, work.column, k_b, 0}, down_);
    }
  }

  /// Sends @p work, of a problem of @p size, through the ring.
  /// @param multiplies  whether its product is needed
  /// @param live        a bit for each of the expression's matrices that is to follow the factors
  HEDDLE_DEVICE void send(const Work& work, const Extents& size, bool multiplies, unsigned live) {
    const auto count = [](Index value) { return static_cast<Count>(value); };
    const Count steps =
        multiplies ? ceil_div(most(count(work.k_end - work.k_begin), 0), P::tile_k) : 0;
    announce({count(work.batch), count(work.row), count(work.column), count(work.tile), steps,
              work.slice, static_cast<std::int16_t>(inside(count(size.m - work.row), P::tile_m)),
              static_cast<std::int16_t>(inside(count(size.n - work.column), work.width))});
    if (steps == 0) {
      ptx::mbarrier_arrive(ring_.full());
      ring_.advance();
    } else {
      send_factors(work, steps);
    }
    if (live != 0) load_inputs(work, live);
  }

  /// Says that there are no more tiles, and waits for the last arrivals from other blocks, which
  /// must not find this one gone.
  HEDDLE_DEVICE void finish() {
    announce({0, 0, 0, 0, 0, -1, 0, 0});
    ptx::mbarrier_arrive(ring_.full());
    HEDDLE_NO_UNROLL
    for (int i = 1; layout_.cluster() > 1 && i < layout_.stages; ++i) {
      ring_.advance();
      ring_.wait_until_empty();
    }
  }

 private:
  HEDDLE_DEVICE void announce(const Order<Count>& order) const {
    ring_.wait_until_empty();
    if (leads()) ptx::store_shared(ring_.order(), order);
  }

  // With TMA the loop's latency limits narrow tiles, so it is compiled for each shape of cluster.
  HEDDLE_DEVICE void send_factors(const Work& work, Count steps) {
    if constexpr (P::general) {
      if constexpr (P::loaders == 128) {
        gather<true, true>(work, steps);
      } else if (ptx::warp_index() < P::warps + 4) {
        gather<true, false>(work, steps);
      } else {
        gather<false, true>(work, steps);
      }
    } else if (layout_.cluster() == 1) {
      load_factors<false, false>(work, steps);
    } else if (layout_.cluster_n == 1) {
      load_factors<false, true>(work, steps);
    } else if (layout_.cluster_m == 1) {
      load_factors<true, false>(work, steps);
    } else {
      load_factors<true, true>(work, steps);
    }
  }

  // Split floats take a pass over k for each product. Those with a low part come first, so that the
  // small sums are complete before they meet the large ones.
  template <bool SharesA, bool SharesB>
  HEDDLE_DEVICE void load_factors(const Work& work, Count steps) {
    HEDDLE_NO_UNROLL
    for (int pass = Mma::products - 1; pass >= 0; --pass) {
      Panel a{work.batch, work.row, work.k_begin, P::parts_a == 2 && pass == 1 ? 1 : 0};
      Panel b{work.batch, work.column, work.k_begin, P::parts_b == 2 && pass == P::parts_a ? 1 : 0};
      HEDDLE_NO_UNROLL
      for (Count step = 0; step < steps; ++step) {
        ring_.wait_until_empty();
        fill<SharesA, SharesB>(a, b);
        ring_.advance();
      }
    }
  }

  // Fills a stage, and moves the panels past it.
  template <bool SharesA, bool SharesB>
  HEDDLE_DEVICE void fill(Panel& a, Panel& b) const {
    const auto same_row = static_cast<std::uint16_t>(SharesB ? 5 << down_ : 3);
    const auto same_column = static_cast<std::uint16_t>(SharesA ? 3 << 2 * across_ : 3);
    ptx::mbarrier_arrive_expect_tx(ring_.full(), layout_.stage_bytes);
    HEDDLE_UNROLL
    for (int i = 0; i < P::panels; ++i, a.k += Mma::k, b.k += Mma::k) {
      const std::uint32_t to = ring_.address() + i * layout_.panel_bytes;
      a_.template load<SharesA>(to, a, across_, same_row, ring_.full());
      b_.template load<SharesB>(to + layout_.a_bytes, b, down_, same_column, ring_.full());
    }
  }

  // Has a warpgroup copy either factor, or both.
  template <bool TakesA, bool TakesB>
  HEDDLE_DEVICE void gather(const Work& work, Count steps) {
    auto a = a_.at({work.batch, work.row, work.k_begin, 0});
    auto b = b_.at({work.batch, work.column, work.k_begin, 0});
    Index left = a_.k - work.k_begin;
    HEDDLE_NO_UNROLL
    for (Count step = 0; step < steps; ++step) {
      ring_.wait_until_empty();
      HEDDLE_NO_UNROLL
      for (int i = 0; i < P::panels; ++i, left -= Mma::k) {
        char* to = ring_.data() + i * layout_.panel_bytes;
        if constexpr (TakesA) a.load_edge(to, inside(left, Mma::k));
        if constexpr (TakesB) b.load_edge(to + layout_.a_bytes, inside(left, Mma::k));
        a.move(0, Mma::k);
        b.move(0, Mma::k);
      }
      ptx::fence_proxy_async();
      ptx::mbarrier_arrive(ring_.full());
      ring_.advance();
    }
  }

  HEDDLE_DEVICE void load_inputs(const Work& work, unsigned live) {
    HEDDLE_NO_UNROLL
    for (int strip = 0; strip * Maps::strip < layout_.tile_n; ++strip) {
      ring_.wait_until_empty();
      int bytes = 0;
      HEDDLE_UNROLL
      for (int slot = 0; slot < Maps::inputs; ++slot) {
        if ((live >> slot & 1) == 0) continue;
        const bool shared = (maps_.shared >> slot & 1) != 0;
        const ptx::Corner corner{static_cast<int>(work.column) + strip * Maps::strip,
                                 static_cast<int>(work.row),
                                 shared ? 0 : static_cast<int>(work.batch)};
        ptx::tma_load(ring_.address() + slot * Maps::strip_bytes, maps_.maps[1 + slot], corner,
                      ring_.full(), !shared);
        bytes += Maps::strip_bytes;
      }
      ptx::mbarrier_arrive_expect_tx(ring_.full(), bytes);
      ring_.advance();
    }
  }

  const typename P::LoaderA& a_;
  const typename P::LoaderB& b_;
  const Maps& maps_;
  const BlockLayout& layout_;
  Ring ring_;
  int down_;    // The block's row in its cluster.
  int across_;  // Its column.
};

}  // namespace heddle::backends::pipeline
