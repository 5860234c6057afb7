/// @file
/// The threads that load.
#pragma once

#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/pipeline/scale_producer.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/ptx/tma.hpp>

namespace heddle::backends::pipeline {

/// Fills the ring, as far ahead as it has room: into the next tile while this one is being stored.
///
/// With TMA it is one thread. Without, it is one or two warpgroups, and to gather rows by an index
/// it is one warpgroup, whose first thread also drives TMA.
/// @tparam P     the Policies
/// @tparam Maps  the ResultMaps
/// @ingroup pipeline
template <class P, class Maps>
class Producer {
  using Mma = typename P::Mma;
  using Count = typename P::Count;
  using Second = typename P::Second;

 public:
  /// The producer of this block. All lanes of a warp construct it together.
  HEDDLE_DEVICE Producer(const typename P::Loaders& loaders, const Turns& turns, const Maps& maps,
                         const BlockLayout& layout)
      : loaders_(loaders),
        turns_(turns),
        maps_(maps),
        layout_(layout),
        ring_(layout),
        place_(place_in_cluster(layout)) {}

  /// Whether this thread does what only one of the producer's threads may.
  HEDDLE_DEVICE static bool leads() { return !P::manned || ptx::thread_index() == 32 * P::warps; }

  /// The arrivals that fill a stage: each thread's, one more that comes with TMA's bytes, and any
  /// of a ScaleProducer.
  static constexpr int arrivals = [] {
    if constexpr (P::scaled) return 1 + ScaleProducer<P>::arrivals;
    return P::manned ? P::loaders + (P::indexed ? 1 : 0) : 1;
  }();

  /// This block's tile of item number @p item of @p locator.
  template <class L>
  [[nodiscard]] HEDDLE_DEVICE Tile<Count> tile_of(const L& locator, Count item) const {
    return locator.at(item, place_);
  }

  /// How much of @p tile's slice, which starts at @p k_begin, is the first product's.
  [[nodiscard]] HEDDLE_DEVICE Count first_depth(const Tile<Count>& tile, Count k_begin) const {
    if (!Second::in_turn) return tile.depth;
    return most(least(static_cast<Count>(turns_.first) - k_begin, tile.depth), 0);
  }

  /// Starts to fetch the start of @p tile's factors on one side into L2, which is safe while
  /// earlier kernels still write there. Blocks that want the same rows take different pieces of k,
  /// so together they ask for many k-tiles at once, where each by itself would wait for DRAM again
  /// and again.
  /// @tparam Side  0 for the left, and 1 for the right
  template <int Side>
  HEDDLE_DEVICE void warm_up(const Tile<Count>& tile, Count k_begin, int planes) const {
    // It is only a hint, so a quick division does for the block's number among those readers.
    const int first = Side == 0 ? tile.column : tile.row;
    const int length =
        Side == 0 ? layout_.tile_n * layout_.cluster_n : layout_.tile_m * layout_.cluster_m;
    const float reader =
        (static_cast<float>(first) + 0.5F) * ptx::fast_reciprocal(static_cast<float>(length));
    const auto piece = static_cast<int>(reader);
    using T = std::conditional_t<Side == 0, typename Mma::A, typename Mma::B>;
    const int k = least(piece, layout_.warm_pieces) * 2 * (8 * line_bytes / bits_of<T>);
    if (piece >= layout_.warm_pieces || k >= first_depth(tile, k_begin)) return;
    loader<Side>().prefetch(boxes<Side>(tile, k_begin + k, Side == 0 ? P::parts_a - 1 : 0, planes));
    if constexpr (has_twin && twin % 2 == Side)
      loader<twin>().prefetch(boxes<twin>(tile, k_begin + k, 0, planes));
  }

  /// Sends @p tile, whose slice starts at @p k_begin, through the ring.
  /// @param planes  a bit for each accumulator whose factors are to be read
  /// @param live    a bit for each of the expression's matrices that is to follow the factors
  HEDDLE_DEVICE void send(const Tile<Count>& tile, Count k_begin, int planes, unsigned live) {
    const Count k_tiles = ceil_div(tile.depth, P::tile_k);
    announce(tile);
    if constexpr (P::groups == Grouping::depth) k_end_ = k_begin + tile.depth;
    if (k_tiles == 0) {
      fill_with_nothing();
      ring_.advance();
    } else if constexpr (Second::in_turn) {
      const Count firsts = ceil_div(first_depth(tile, k_begin), P::tile_k);
      send_factors<0>(tile, {k_begin, firsts, planes});
      send_factors<2>(
          tile, {most(k_begin - static_cast<Count>(turns_.start), 0), k_tiles - firsts, planes});
    } else {
      send_factors<0>(tile, {k_begin, k_tiles, planes});
    }
    if (live != 0) load_inputs(tile, live);
  }

  /// Says that there are no more tiles, and waits for the last arrivals from other blocks, which
  /// must not find this one gone.
  HEDDLE_DEVICE void finish() {
    announce({0, 0, 0, 0, 0, no_more_tiles, 0, 0});
    fill_with_nothing();
    if constexpr (P::indexed) {
      ptx::commit_copies();
      ptx::wait_for_copies<0>();
    }
    HEDDLE_NO_UNROLL
    for (int i = 1; layout_.sharers() > 1 && i < layout_.stages; ++i) {
      ring_.advance();
      ring_.wait_until_empty();
    }
  }

 private:
  // Factors have the numbers that `most_factors` explains.
  static constexpr bool has_twin = Second::exists && !Second::in_turn;
  static constexpr int twin = Second::has_left ? 2 : 3;

  // Some k-tiles of one product, or of two that share a factor.
  struct Stretch {
    Count k_begin;
    Count k_tiles;
    int planes;
  };

  template <int I>
  [[nodiscard]] HEDDLE_DEVICE const auto& loader() const {
    return loaders_.template at<I>();
  }
  // A factor that is not wanted leaves its panel as it was, for sums that are never used.
  HEDDLE_DEVICE static bool wanted(int i, int planes) {
    return Second::planes == 1 || (planes & Second::planes_of(i)) != 0;
  }

  HEDDLE_DEVICE void fill_with_nothing() const {
    ptx::mbarrier_arrive(ring_.full());
    if (P::indexed && leads()) ptx::mbarrier_arrive(ring_.full());
  }

  HEDDLE_DEVICE void announce(const Tile<Count>& tile) const {
    ring_.wait_until_empty();
    if (leads()) ptx::store_shared(ring_.tile(), tile);
  }

  // With TMA the loop's latency limits narrow tiles, so it is compiled for each shape of cluster.
  // The left factor is number `A`, and the right one the next.
  template <int A>
  HEDDLE_DEVICE void send_factors(const Tile<Count>& tile, const Stretch& stretch) {
    if (Second::in_turn && stretch.k_tiles == 0) return;
    if constexpr (P::general) {
      if constexpr (P::loaders == warpgroup_threads) {
        gather<A, true, true>(tile, stretch);
      } else if (ptx::warp_index() < P::warps + 4) {
        gather<A, true, false>(tile, stretch);
      } else {
        gather<A, false, true>(tile, stretch);
      }
    } else if constexpr (P::indexed && A == 0) {
      load_by_index(tile, stretch);
    } else if (layout_.sharers() == 1) {
      load_factors<A, false, false>(tile, stretch);
    } else if (layout_.cluster_n == 1) {
      load_factors<A, false, true>(tile, stretch);
    } else if (layout_.cluster_m == 1) {
      load_factors<A, true, false>(tile, stretch);
    } else {
      load_factors<A, true, true>(tile, stretch);
    }
  }

  // Split floats take a pass over k for each product. Those with a low part come first, so that the
  // small sums are complete before they meet the large ones.
  template <int A, bool SharesA, bool SharesB>
  HEDDLE_DEVICE void load_factors(const Tile<Count>& tile, const Stretch& stretch) {
    const auto [k_begin, k_tiles, planes] = stretch;
    const auto& left = loader<A>();
    const auto& right = loader<A + 1>();
    HEDDLE_NO_UNROLL
    for (int pass = Mma::products - 1; pass >= 0; --pass) {
      auto a = boxes<A>(tile, k_begin, P::parts_a == 2 && pass == 1 ? 1 : 0, planes);
      auto b = boxes<A + 1>(tile, k_begin, P::parts_b == 2 && pass == P::parts_a ? 1 : 0, planes);
      [[maybe_unused]] std::conditional_t<Second::has_left, decltype(a), decltype(b)> c{};
      if constexpr (has_twin) c = boxes<twin>(tile, k_begin, 0, planes);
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
        ptx::mbarrier_arrive_expect_tx(ring_.full(),
                                       Mma::widens ? a.bytes + P::panels * b.bytes + c.bytes
                                                   : P::panels * (a.bytes + b.bytes + c.bytes));
        HEDDLE_UNROLL
        for (int i = 0; i < P::panels; ++i, right.advance(b)) {
          const std::uint32_t to = ring_.address() + i * layout_.panel_bytes;
          const bool has_left = i == 0 || !Mma::widens;  // A narrow factor has one panel.
          if (has_left) left.template load<SharesA>(to, a, same_row, ring_.full());
          right.template load<SharesB>(to + layout_.a_bytes, b, same_column, ring_.full());
          if (!has_left) continue;
          if constexpr (has_twin) {
            loader<twin>().template load<(twin == 2 ? SharesA : SharesB)>(
                to + layout_.pair_bytes, c, twin == 2 ? same_row : same_column, ring_.full());
            loader<twin>().advance(c);
          }
          left.advance(a);
        }
        ring_.advance();
      }
    }
  }

  // Each thread copies its share of the picked rows, and the first has TMA load the other factors.
  // Nobody waits for a copy: each arrives at the full barrier by itself.
  HEDDLE_DEVICE void load_by_index(const Tile<Count>& tile, const Stretch& stretch) {
    constexpr int picked = P::exchanged ? 1 : 0;
    constexpr int other = 1 - picked;
    const auto [k_begin, k_tiles, planes] = stretch;
    auto rows = loader<picked>().share_of(panel<picked>(tile, k_begin, 0),
                                          picked == 0 ? tile.rows : tile.columns);
    auto own = boxes<other>(tile, k_begin, 0, planes);
    [[maybe_unused]] decltype(own) twins{};
    if constexpr (has_twin) twins = boxes<twin>(tile, k_begin, 0, planes);
    Count left = tile.depth;
    HEDDLE_NO_UNROLL
    for (Count k_tile = 0; k_tile < k_tiles; ++k_tile) {
      ring_.wait_until_empty();
      if (leads())
        ptx::mbarrier_arrive_expect_tx(ring_.full(), P::panels * (own.bytes + twins.bytes));
      HEDDLE_NO_UNROLL
      for (int i = 0; i < P::panels; ++i, left -= Mma::k) {
        const int start = i * layout_.panel_bytes;
        if (leads()) {
          const std::uint32_t to = ring_.address() + start;
          loader<other>().template load<false>(to + other * layout_.a_bytes, own, 0, ring_.full());
          loader<other>().advance(own);
          if constexpr (has_twin) {
            loader<twin>().template load<false>(to + layout_.pair_bytes, twins, 0, ring_.full());
            loader<twin>().advance(twins);
          }
        }
        rows.load(ring_.data() + start + picked * layout_.a_bytes, least(left, Mma::k));
      }
      ptx::mbarrier_arrive_after_copies(ring_.full());
      ring_.advance();
    }
  }

  template <int I>
  [[nodiscard]] HEDDLE_DEVICE Panel panel(const Tile<Count>& tile, Count k, int part) const {
    return {tile.batch, I % 2 == 0 ? tile.row : tile.column, k, part, k_end_};
  }

  template <int I>
  [[nodiscard]] HEDDLE_DEVICE auto boxes(const Tile<Count>& tile, Count k, int part,
                                         int planes) const {
    const int lines = I % 2 == 0 ? tile.rows : tile.columns;
    return loader<I>().boxes_of(panel<I>(tile, k, part), wanted(I, planes) ? lines : 0,
                                I % 2 == 0 ? place_.across : place_.down);
  }

  // Has a warpgroup copy the factors on either side, or on both.
  template <int A, bool TakesA, bool TakesB>
  HEDDLE_DEVICE void gather(const Tile<Count>& tile, const Stretch& stretch) {
    constexpr int third = has_twin ? twin : A;
    const auto [k_begin, k_tiles, planes] = stretch;
    const auto rows_of = [&](int i, int planes_wanted) {
      const int all = i % 2 == 0 && P::groups == Grouping::rows ? tile.rows : INT32_MAX;
      return wanted(i, planes_wanted) ? all : 0;
    };
    auto a = loader<A>().at(panel<A>(tile, k_begin, 0), rows_of(A, planes));
    auto b = loader<A + 1>().at(panel<A + 1>(tile, k_begin, 0), rows_of(A + 1, planes));
    auto c = loader<third>().at(panel<third>(tile, k_begin, 0), rows_of(third, planes));
    const Index k = A == 0 ? turns_.first : turns_.second;
    Index left = (P::groups == Grouping::depth ? k_end_ : k) - k_begin;
    HEDDLE_NO_UNROLL
    for (Count k_tile = 0; k_tile < k_tiles; ++k_tile) {
      ring_.wait_until_empty();
      HEDDLE_NO_UNROLL
      for (int i = 0; i < P::panels; ++i, left -= Mma::k) {
        char* to = ring_.data() + i * layout_.panel_bytes;
        const auto copy = [depth = inside(left, Mma::k)](auto& copier, char* place) {
          copier.load_edge(place, depth);
          copier.publish_edge(place, depth);
          copier.move(0, Mma::k);
        };
        if constexpr (TakesA) copy(a, to);
        if constexpr (TakesB) copy(b, to + layout_.a_bytes);
        if constexpr (has_twin && (twin == 2 ? TakesA : TakesB)) copy(c, to + layout_.pair_bytes);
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
      if constexpr (P::indexed) ptx::mbarrier_arrive(ring_.full());
      if (!leads()) continue;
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
                        maps_.maps[Maps::outputs + slot], corner, ring_.full(), !shared);
        }
        bytes += strip_bytes;
      }
      ptx::mbarrier_arrive_expect_tx(ring_.full(), bytes);
    }
  }

  const typename P::Loaders& loaders_;
  const Turns& turns_;
  const Maps& maps_;
  const BlockLayout& layout_;
  Ring ring_;
  ClusterPlace place_;
  Count k_end_ = 0;  // For groups of k, where the tile's slice ends.
};

}  // namespace heddle::backends::pipeline
