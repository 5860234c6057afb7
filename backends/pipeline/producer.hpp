/// @file
/// The threads that load.
#pragma once

#include <heddle/backends/pipeline/loaders.hpp>
#include <heddle/backends/ptx/thread.hpp>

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

  /// This block's tile of item number @p item of @p scheduler.
  template <class S>
  [[nodiscard]] HEDDLE_DEVICE Tile<Count> tile_of(const S& scheduler, Count item) const {
    return scheduler.at(item, down_, across_);
  }

  /// Starts to fetch a piece of each factor of @p tile into L2, which is safe while earlier kernels
  /// still write there. Blocks that want the same rows take different pieces of k, so together they
  /// ask for many k-tiles at once, where each by itself would wait for DRAM again and again.
  HEDDLE_DEVICE void warm_up([[maybe_unused]] const Tile<Count>& tile,
                             [[maybe_unused]] Count k_begin) const {
    if constexpr (!P::general) {
      // TMA reads two panels' worth of each line, and 16 such pieces outlast DRAM's latency.
      const auto piece = [](unsigned number) { return static_cast<int>(number % 16) * 2 * Mma::k; };
      const int k_a =
          piece(tile.column / static_cast<unsigned>(layout_.tile_n * layout_.cluster_n));
      const int k_b = piece(tile.row / P::tile_m >> (layout_.cluster_m - 1));
      if (k_a < tile.depth)
        a_.prefetch({tile.batch, tile.row, k_begin + k_a, P::parts_a - 1}, across_);
      if (k_b < tile.depth) b_.prefetch({tile.batch, tile.column, k_begin + k_b, 0}, down_);
    }
  }

  /// Sends @p tile, whose slice starts at @p k_begin, through the ring.
  /// @param live  a bit for each of the expression's matrices that is to follow the factors
  HEDDLE_DEVICE void send(const Tile<Count>& tile, Count k_begin, unsigned live) {
    const Count k_tiles = ceil_div(tile.depth, P::tile_k);
    announce(tile);
    if (k_tiles == 0) {
      ptx::mbarrier_arrive(ring_.full());
      ring_.advance();
    } else {
      send_factors(tile, k_begin, k_tiles);
    }
    if (live != 0) load_inputs(tile, live);
  }

  /// Says that there are no more tiles, and waits for the last arrivals from other blocks, which
  /// must not find this one gone.
  HEDDLE_DEVICE void finish() {
    announce({0, 0, 0, 0, 0, no_more_tiles, 0, 0});
    ptx::mbarrier_arrive(ring_.full());
    HEDDLE_NO_UNROLL
    for (int i = 1; layout_.cluster() > 1 && i < layout_.stages; ++i) {
      ring_.advance();
      ring_.wait_until_empty();
    }
  }

 private:
  HEDDLE_DEVICE void announce(const Tile<Count>& tile) const {
    ring_.wait_until_empty();
    if (leads()) ptx::store_shared(ring_.tile(), tile);
  }

  // With TMA the loop's latency limits narrow tiles, so it is compiled for each shape of cluster.
  HEDDLE_DEVICE void send_factors(const Tile<Count>& tile, Count k_begin, Count k_tiles) {
    if constexpr (P::general) {
      if constexpr (P::loaders == warpgroup_threads) {
        gather<true, true>(tile, k_begin, k_tiles);
      } else if (ptx::warp_index() < P::warps + 4) {
        gather<true, false>(tile, k_begin, k_tiles);
      } else {
        gather<false, true>(tile, k_begin, k_tiles);
      }
    } else if (layout_.cluster() == 1) {
      load_factors<false, false>(tile, k_begin, k_tiles);
    } else if (layout_.cluster_n == 1) {
      load_factors<false, true>(tile, k_begin, k_tiles);
    } else if (layout_.cluster_m == 1) {
      load_factors<true, false>(tile, k_begin, k_tiles);
    } else {
      load_factors<true, true>(tile, k_begin, k_tiles);
    }
  }

  // Split floats take a pass over k for each product. Those with a low part come first, so that the
  // small sums are complete before they meet the large ones.
  template <bool SharesA, bool SharesB>
  HEDDLE_DEVICE void load_factors(const Tile<Count>& tile, Count k_begin, Count k_tiles) {
    HEDDLE_NO_UNROLL
    for (int pass = Mma::products - 1; pass >= 0; --pass) {
      Panel a{tile.batch, tile.row, k_begin, P::parts_a == 2 && pass == 1 ? 1 : 0};
      Panel b{tile.batch, tile.column, k_begin, P::parts_b == 2 && pass == P::parts_a ? 1 : 0};
      HEDDLE_NO_UNROLL
      for (Count k_tile = 0; k_tile < k_tiles; ++k_tile) {
        ring_.wait_until_empty();
        fill<SharesA, SharesB>(a, b);
        ring_.advance();
      }
    }
  }

  // Fills a stage, and moves the panels past it.
  template <bool SharesA, bool SharesB>
  HEDDLE_DEVICE void fill(Panel& a, Panel& b) const {
    // A multicast names blocks by a bit for each rank, and ranks count down the cluster's columns.
    const auto same_row = static_cast<std::uint16_t>(SharesB ? 0b0101 << down_ : 0b11);
    const auto same_column = static_cast<std::uint16_t>(SharesA ? 0b0011 << 2 * across_ : 0b11);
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
  HEDDLE_DEVICE void gather(const Tile<Count>& tile, Count k_begin, Count k_tiles) {
    auto a = a_.at({tile.batch, tile.row, k_begin, 0});
    auto b = b_.at({tile.batch, tile.column, k_begin, 0});
    Index left = a_.k - k_begin;
    HEDDLE_NO_UNROLL
    for (Count k_tile = 0; k_tile < k_tiles; ++k_tile) {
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

  HEDDLE_DEVICE void load_inputs(const Tile<Count>& tile, unsigned live) {
    HEDDLE_NO_UNROLL
    for (int strip = 0; strip * Maps::strip < layout_.tile_n; ++strip) {
      ring_.wait_until_empty();
      int bytes = 0;
      HEDDLE_UNROLL
      for (int slot = 0; slot < Maps::inputs; ++slot) {
        if ((live >> slot & 1) == 0) continue;
        const bool shared = (maps_.shared >> slot & 1) != 0;
        const ptx::Corner corner{static_cast<int>(tile.column) + strip * Maps::strip,
                                 static_cast<int>(tile.row),
                                 shared ? 0 : static_cast<int>(tile.batch)};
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
