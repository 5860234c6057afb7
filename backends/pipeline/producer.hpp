/// @file
/// The threads that load.
#pragma once

#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/ptx/tma.hpp>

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
        place_(place_in_cluster(layout)) {}

  /// Whether this thread does what only one of the producer's threads may.
  HEDDLE_DEVICE static bool leads() { return !P::general || ptx::thread_index() == 32 * P::warps; }

  /// This block's tile of item number @p item of @p scheduler.
  template <class S>
  [[nodiscard]] HEDDLE_DEVICE Tile<Count> tile_of(const S& scheduler, Count item) const {
    return scheduler.at(item, place_);
  }

  /// Starts to fetch the start of each factor of @p tile into L2, which is safe while earlier
  /// kernels still write there. Blocks that want the same rows take different pieces of k, so
  /// together they ask for many k-tiles at once, where each by itself would wait for DRAM again and
  /// again.
  HEDDLE_DEVICE void warm_up([[maybe_unused]] const Tile<Count>& tile,
                             [[maybe_unused]] Count k_begin) const {
    if constexpr (!P::general) {
      // L2 fetches two panels' worth of each line, and 16 such pieces outlast DRAM's latency. It is
      // only a hint, so a quick division does for a block's number among those that want the rows.
      const auto piece = [](int first, int length) {
        const float reader =
            (static_cast<float>(first) + 0.5F) * ptx::fast_reciprocal(static_cast<float>(length));
        return (static_cast<int>(reader) & 15) * 2 * Mma::k;
      };
      const int k_a = piece(tile.column, layout_.tile_n * layout_.cluster_n);
      const int k_b = piece(tile.row, layout_.tile_m * layout_.cluster_m);
      if (k_a < tile.depth) a_.prefetch(boxes_a(tile, k_begin + k_a, P::parts_a - 1));
      if (k_b < tile.depth) b_.prefetch(boxes_b(tile, k_begin + k_b, 0));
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
    for (int i = 1; layout_.sharers() > 1 && i < layout_.stages; ++i) {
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
    } else if (layout_.sharers() == 1) {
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
      auto a = boxes_a(tile, k_begin, P::parts_a == 2 && pass == 1 ? 1 : 0);
      auto b = boxes_b(tile, k_begin, P::parts_b == 2 && pass == P::parts_a ? 1 : 0);
      // A multicast names blocks by a bit for each rank.
      const int first_rank = place_.deep * layout_.sharers();
      const auto same_row =
          static_cast<std::uint16_t>((SharesB ? 0b0101 << place_.down : 0b11) << first_rank);
      const auto same_column =
          static_cast<std::uint16_t>((SharesA ? 0b0011 << 2 * place_.across : 0b11) << first_rank);
      ptx::wait_for_earlier_kernels();  // As late as can be, so that all the above is done by then.
      HEDDLE_NO_UNROLL
      for (Count k_tile = 0; k_tile < k_tiles; ++k_tile) {
        ring_.wait_until_empty();
        ptx::mbarrier_arrive_expect_tx(ring_.full(), P::panels * (a.bytes + b.bytes));
        HEDDLE_UNROLL
        for (int i = 0; i < P::panels; ++i, a_.advance(a), b_.advance(b)) {
          const std::uint32_t to = ring_.address() + i * layout_.panel_bytes;
          a_.template load<SharesA>(to, a, same_row, ring_.full());
          b_.template load<SharesB>(to + layout_.a_bytes, b, same_column, ring_.full());
        }
        ring_.advance();
      }
    }
  }

  [[nodiscard]] HEDDLE_DEVICE auto boxes_a(const Tile<Count>& tile, Count k, int part) const {
    return a_.boxes_of({tile.batch, tile.row, k, part}, tile.rows, place_.across);
  }
  [[nodiscard]] HEDDLE_DEVICE auto boxes_b(const Tile<Count>& tile, Count k, int part) const {
    return b_.boxes_of({tile.batch, tile.column, k, part}, tile.columns, place_.down);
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
        const auto copy = [depth = inside(left, Mma::k)](auto& loader, char* panel) {
          loader.load_edge(panel, depth);
          loader.publish_edge(panel, depth);
        };
        if constexpr (TakesA) copy(a, to);
        if constexpr (TakesB) copy(b, to + layout_.a_bytes);
        a.move(0, Mma::k);
        b.move(0, Mma::k);
      }
      ptx::fence_proxy_async();
      ptx::mbarrier_arrive(ring_.full());
      ring_.advance();
    }
  }

  HEDDLE_DEVICE void load_inputs(const Tile<Count>& tile, unsigned live) {
    const int strip_bytes = layout_.tile_m * line_bytes;
    HEDDLE_NO_UNROLL
    for (int strip = 0; strip * Maps::strip < layout_.tile_n; ++strip, ring_.advance()) {
      ring_.wait_until_empty();
      int bytes = 0;
      HEDDLE_UNROLL
      for (int slot = 0; slot < Maps::inputs; ++slot) {
        if ((live >> slot & 1) == 0) continue;
        const bool shared = (maps_.shared >> slot & 1) != 0;
        // Transposed, a strip is several squares.
        HEDDLE_NO_UNROLL
        for (int top = 0; top < (P::exchanged ? layout_.tile_m : 1); top += Maps::strip) {
          const ptx::Corner corner = Maps::corner(
              static_cast<int>(tile.row) + top, static_cast<int>(tile.column) + strip * Maps::strip,
              shared ? 0 : static_cast<int>(tile.batch));
          ptx::tma_load(ring_.address() + slot * strip_bytes + top * line_bytes,
                        maps_.maps[1 + slot], corner, ring_.full(), !shared);
        }
        bytes += strip_bytes;
      }
      ptx::mbarrier_arrive_expect_tx(ring_.full(), bytes);
    }
  }

  const typename P::LoaderA& a_;
  const typename P::LoaderB& b_;
  const Maps& maps_;
  const BlockLayout& layout_;
  Ring ring_;
  ClusterPlace place_;
};

}  // namespace heddle::backends::pipeline
