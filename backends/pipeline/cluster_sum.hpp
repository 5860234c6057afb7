/// @file
/// Adds slices of k inside a cluster, with no workspace and no second pass.
#pragma once

#include <heddle/backends/epilogue/partial_sums.hpp>
#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/tile.hpp>

namespace heddle::backends::pipeline {

/// The bytes of the ring that a ClusterSum takes, for @p slices slices of sums of @p sum_bytes.
constexpr int cluster_sum_bytes(Shape tile, int slices, int sum_bytes) {
  return tile.m * round_up(tile.n, slices * width_step) * sum_bytes;
}

/// One warp's part in adding the sums of blocks that have different slices of one tile.
///
/// Each block owns a share of the tile's columns. Every warp sends each block its sums in that
/// share, straight from registers into that block's shared memory. The same warp there adds them in
/// the order of the slices, and goes on as if the share had been its whole tile. A cluster that
/// does this has only one item, so the sums land in the ring, which is then free.
/// @tparam P  the Policies
/// @ingroup pipeline
template <class P>
class ClusterSum {
  using Sum = typename P::Mma::Sum;
  using Words = Array<std::uint32_t, 4>;
  // Shares are made of units of `width_step` columns, which a warp moves in a few 16-byte accesses.
  static constexpr int per_plane = P::Mma::template Form<width_step>::words / Words::size;
  static constexpr int accesses = P::Second::planes * per_plane;
  static constexpr int access_bytes = 32 * sizeof(Words);
  static constexpr int most_units = P::tile_n / width_step;

 public:
  /// Sets up the block's two mbarriers, for so many multiplying @p warps.
  HEDDLE_DEVICE static void set_up(const BlockLayout& layout, int warps) {
    ptx::mbarrier_init(drained(layout), warps * layout.cluster_k);
    ptx::mbarrier_init(landed(layout), warps);
  }

  /// The columns of @p tile that this block owns.
  HEDDLE_DEVICE static Tile<int> share_of(const BlockLayout& layout, const Tile<int>& tile) {
    const int first = layout.units_before(tile.slice);
    return tile.part(0, first * width_step, P::tile_m,
                     (layout.units_before(tile.slice + 1) - first) * width_step);
  }

  /// Replaces the @p sums of @p warp by the totals of its rows in the block's @p share.
  template <class Sums>
  HEDDLE_DEVICE static void add(Sums& sums, const BlockLayout& layout, const Tile<int>& share,
                                int warp) {
    const int lane = ptx::lane_index();
    const int first_rank = ptx::cluster_rank() & (layout.sharers() - 1);
    const bool live = warp * P::Mma::m < share.rows;
    const int own =
        live ? layout.units_before(share.slice + 1) - layout.units_before(share.slice) : 0;
    if (lane == 0)
      ptx::mbarrier_arrive_expect_tx(landed(layout),
                                     own * accesses * access_bytes * (layout.cluster_k - 1));
    ptx::sync_warp();
    ptx::mbarrier_arrive_cluster(drained(layout), first_rank + lane * layout.sharers(),
                                 lane < layout.cluster_k);
    ptx::mbarrier_wait(drained(layout), 0);

    // Each warp has a row of room for each slice, as long as the largest share.
    const int row_bytes = layout.units_before(1) * accesses * access_bytes;
    const int start = warp * layout.cluster_k * row_bytes + lane * int{sizeof(Words)};
    char* row = ptx::shared_memory() + start + share.slice * row_bytes;
    int owner = 0;
    int first = 0;
    detail::repeat<most_units>([&](int unit) {
      if (!live || unit * width_step >= layout.tile_n) return;
      if (unit == layout.units_before(owner + 1)) {
        ++owner;
        first = unit;
      }
      detail::repeat<accesses>([&](int i) {
        const int word = first_word(unit, i);
        const Words words{sums[word], sums[word + 1], sums[word + 2], sums[word + 3]};
        char* to = row + ((unit - first) * accesses + i) * access_bytes;
        if (owner == share.slice) {
          ptx::store_shared(to, words);
        } else {
          ptx::store_async_cluster(ptx::shared_address(to), words, landed(layout),
                                   first_rank + owner * layout.sharers());
        }
      });
    });
    ptx::mbarrier_wait(landed(layout), 0);

    sums = {};
    HEDDLE_NO_UNROLL
    for (int slice = 0; slice < layout.cluster_k; ++slice) {
      detail::repeat<ceil_div(most_units, 2) * accesses>([&](int i) {
        if (i / accesses >= own) return;
        const auto more = ptx::load_shared<Words>(ptx::shared_memory() + start + slice * row_bytes +
                                                  i * access_bytes);
        detail::repeat<Words::size>([&](int j) {
          using Word = Array<Sum, 4 / sizeof(Sum)>;
          std::uint32_t& word = sums[first_word(i / accesses, i % accesses) + j];
          word = detail::bit_cast<std::uint32_t>(
              backends::add_each(detail::bit_cast<Word>(word), detail::bit_cast<Word>(more[j])));
        });
      });
    }
  }

 private:
  // The first register of access number `i` of a `unit`.
  HEDDLE_DEVICE static int first_word(int unit, int i) {
    return ((i / per_plane * most_units + unit) * per_plane + i % per_plane) * Words::size;
  }

  // Says that all of the tile's blocks are done with their rings.
  HEDDLE_DEVICE static std::uint32_t drained(const BlockLayout& layout) {
    return ptx::shared_address(ptx::shared_memory()) + layout.scratch();
  }
  // Says that all sums of this block's share have come.
  HEDDLE_DEVICE static std::uint32_t landed(const BlockLayout& layout) {
    return drained(layout) + mbarrier_bytes;
  }
};

}  // namespace heddle::backends::pipeline
