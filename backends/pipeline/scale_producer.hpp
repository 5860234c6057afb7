/// @file
/// The warps that bring scales into the ring.
#pragma once

#include <heddle/backends/load/scale_loader.hpp>
#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends::pipeline {

/// Whether @p Table, if there is one, holds its scales as they lie in memory.
template <class Table>
inline constexpr bool is_verbatim = !requires { requires !Table::verbatim; };

/// Fills the ScaleTable%s of each stage, for the Policies @p P.
///
/// TMA would need scales aligned and padded, and could not convert them. These warps follow the
/// same tiles as the Producer, by themselves, and each arrives at every stage too.
/// @ingroup pipeline
template <class P>
class ScaleProducer {
  using Second = typename P::Second;
  static constexpr int threads = warpgroup_threads - 32;  // The first warp drives TMA.
  static constexpr int twin = Second::has_left ? 2 : 3;
  // Scales that need no converting go by cp.async, and so as far ahead as TMA's loads.
  static constexpr bool copies =
      is_verbatim<typename P::A::Table> && is_verbatim<typename P::B::Table>;

 public:
  /// Its arrivals at each stage: each thread's copies, or each warp's stores.
  static constexpr int arrivals = copies ? threads : threads / 32;

  /// The part of this thread. All lanes of a warp construct it together.
  HEDDLE_DEVICE ScaleProducer(const typename P::Loaders& loaders, const BlockLayout& layout)
      : loaders_(loaders), ring_(layout) {}

  /// Sends the scales of @p tile, whose slice starts at @p k_begin.
  /// @param planes  a bit for each accumulator whose factors are to be read
  HEDDLE_DEVICE void send(const Tile<int>& tile, int k_begin, int planes) {
    if (tile.depth <= 0) return pass(1);
    const Factors walks{walk<0>(tile, planes), walk<1>(tile, planes), walk<twin>(tile, planes)};
    if constexpr (copies) {
      copy(walks, k_begin, k_begin + tile.depth);
    } else {
      convert(walks, k_begin, k_begin + tile.depth);
    }
  }

  /// Passes so many @p stages that have no scales.
  HEDDLE_DEVICE void pass(int stages) {
    HEDDLE_NO_UNROLL
    for (int i = 0; i < stages; ++i) {
      ring_.wait_until_empty();
      arrive();
    }
  }

  /// Passes the stage which says that there are no more tiles.
  HEDDLE_DEVICE void finish() {
    pass(1);
    if constexpr (copies) {
      ptx::commit_copies();
      ptx::wait_for_copies<0>();
    }
  }

 private:
  template <class Walks>
  HEDDLE_DEVICE void copy(const Walks& walks, int begin, int end) {
    Factors copiers{walks.a.copier(begin), walks.b.copier(begin), walks.a2.copier(begin)};
    ptx::wait_for_earlier_kernels();
    HEDDLE_NO_UNROLL
    for (int k = begin; k < end; k += P::tile_k) {
      ring_.wait_until_empty();
      char* tables = ring_.tables(P::table_bytes);
      copiers.a(tables + P::table_at(0));
      copiers.b(tables + P::table_at(1));
      copiers.a2(tables + P::table_at(twin));
      arrive();
    }
  }

  template <class Walks>
  HEDDLE_DEVICE void convert(const Walks& walks, int begin, int end) {
    // A load from DRAM would queue behind all that TMA has asked for.
    walks.a.prefetch(begin, end);
    walks.b.prefetch(begin, end);
    walks.a2.prefetch(begin, end);
    ptx::wait_for_earlier_kernels();
    const auto fetch = [&](int k) {
      const int depth = inside(end - k, P::tile_k);
      return Factors{walks.a.fetch(k, depth), walks.b.fetch(k, depth), walks.a2.fetch(k, depth)};
    };
    // Several k-tiles' loads are under way together, as far as the registers go.
    constexpr int at_once =
        least(most(16 / (decltype(walks.a)::registers + decltype(walks.b)::registers +
                         decltype(walks.a2)::registers),
                   1),
              4);
    HEDDLE_NO_UNROLL
    for (int k = begin; k < end; k += at_once * P::tile_k) {
      Array<decltype(fetch(0)), at_once> held;
      detail::repeat<at_once>([&](int i) { held[i] = fetch(k + i * P::tile_k); });
      detail::repeat<at_once>([&](int i) {
        if (k + i * P::tile_k >= end) return;
        ring_.wait_until_empty();
        char* tables = ring_.tables(P::table_bytes);
        walks.a.store(held[i].a, tables + P::table_at(0), P::tile_k);
        walks.b.store(held[i].b, tables + P::table_at(1), P::tile_k);
        walks.a2.store(held[i].a2, tables + P::table_at(twin), P::tile_k);
        arrive();
      });
    }
  }

  // Stands for the ScaleWalk of a factor that has no scales.
  struct NoWalk {
    static constexpr int registers = 0;
    HEDDLE_DEVICE static void prefetch(int /*begin*/, int /*end*/) {}
    HEDDLE_DEVICE static Absent fetch(int /*k*/, int /*depth*/) { return {}; }
    HEDDLE_DEVICE static void store(Absent /*held*/, char* /*table*/, int /*depth*/) {}
    HEDDLE_DEVICE static auto copier(int /*k*/) {
      return [](char* /*table*/) {};
    }
  };

  // That of factor number `I`. One that must not be read is taken to have no rows.
  template <int I>
  [[nodiscard]] HEDDLE_DEVICE auto walk([[maybe_unused]] const Tile<int>& tile,
                                        [[maybe_unused]] int planes) const {
    const auto& loader = loaders_.template at<I>();
    if constexpr (requires { loader.blocks; }) {
      using Table = typename std::conditional_t<I % 2 == 0, typename P::A, typename P::B>::Table;
      const bool wanted = Second::planes == 1 || (planes & Second::planes_of(I)) != 0;
      return [&]<class Blocks>(const BlockViews<Blocks>& blocks) {
        return ScaleWalk<Blocks, Table, threads>(
            blocks, tile.batch, I % 2 == 0 ? tile.row : tile.column,
            wanted ? (I % 2 == 0 ? tile.rows : tile.columns) : 0,
            ptx::thread_index() - 32 * (P::warps + 1));
      }(loader.blocks);
    } else {
      return NoWalk{};
    }
  }

  HEDDLE_DEVICE void arrive() {
    if constexpr (copies) {
      ptx::mbarrier_arrive_after_copies(ring_.full());
    } else {
      ptx::sync_warp();
      if (ptx::lane_index() == 0) ptx::mbarrier_arrive(ring_.full());
    }
    ring_.advance();
  }

  const typename P::Loaders& loaders_;
  Ring ring_;
};

}  // namespace heddle::backends::pipeline
