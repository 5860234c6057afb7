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
  static constexpr int unit_bytes = accesses * access_bytes;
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
    const bool live = warp * P::Mma::m < share.rows;
    const int first = live ? layout.units_before(share.slice) : 0;
    const int end = live ? layout.units_before(share.slice + 1) : 0;
    if (lane == 0)
      ptx::mbarrier_arrive_expect_tx(landed(layout),
                                     (end - first) * unit_bytes * (layout.cluster_k - 1));
    ptx::sync_warp();
    ptx::mbarrier_arrive_cluster(drained(layout), rank_of(layout, lane), lane < layout.cluster_k);

    // Each warp has a row of room for each slice, as long as the largest share.
    const int row_bytes = layout.units_before(1) * unit_bytes;
    const int start = warp * layout.cluster_k * row_bytes + lane * int{sizeof(Words)};
    char* row = ptx::shared_memory() + start + share.slice * row_bytes;
    // A block serves those after it first, so that they do not all send to the same one at once.
    send(sums, layout, row, units_in(end, live ? layout.tile_n / width_step : 0),
         units_in(0, first));
    for_each_unit(units_in(first, end), [&](int unit) {
      detail::repeat<accesses>([&](int i) {
        ptx::store_shared(row + (unit - first) * unit_bytes + i * access_bytes,
                          words_of(sums, unit, i));
      });
    });
    sums = {};
    ptx::mbarrier_wait(landed(layout), 0);
    collect(sums, ptx::shared_memory() + start, row_bytes, layout.cluster_k, end - first);
  }

 private:
  // The block that has the same tile as this one, and slice number `slice`.
  HEDDLE_DEVICE static int rank_of(const BlockLayout& layout, int slice) {
    return (ptx::cluster_rank() & (layout.sharers() - 1)) + slice * layout.sharers();
  }

  // A bit for each unit in [first, end).
  HEDDLE_DEVICE static unsigned units_in(int first, int end) { return (1U << end) - (1U << first); }

  // Visits the `units` whose bits are set. A branch takes as long as a unit's stores, so it passes
  // over the others by fours.
  template <class Visit>
  HEDDLE_DEVICE static void for_each_unit(unsigned units, Visit visit) {
    detail::repeat<ceil_div(most_units, 4)>([&](int four) {
      if ((units >> 4 * four & 0b1111) == 0) return;
      HEDDLE_UNROLL
      for (int unit = 4 * four; unit < least(4 * four + 4, most_units); ++unit) {
        if ((units >> unit & 1) != 0) visit(unit);
      }
    });
  }

  // Sends the units `sooner` and then `later` to the `row` in the blocks that own them.
  template <class Sums>
  HEDDLE_DEVICE static void send(const Sums& sums, const BlockLayout& layout, const char* row,
                                 unsigned sooner, unsigned later) {
    // Lane i works out where unit i goes, while the other blocks finish.
    const int lane = ptx::lane_index();
    int owner = 0;
    detail::repeat<most_in_cluster - 1>(
        [&](int i) { owner += lane >= layout.units_before(i + 1) ? 1 : 0; });
    const int ranks = rank_of(layout, owner);
    const int offsets = (lane - layout.units_before(owner)) * unit_bytes;
    const std::uint32_t barrier = landed(layout);
    ptx::mbarrier_wait(drained(layout), 0);

    HEDDLE_NO_UNROLL
    for (int lap = 0; lap < 2; ++lap) {
      for_each_unit(lap == 0 ? sooner : later, [&](int unit) {
        const int rank = ptx::shuffle(ranks, unit);
        const std::uint32_t to = ptx::shared_address(row + ptx::shuffle(offsets, unit));
        detail::repeat<accesses>([&](int i) {
          ptx::store_async_cluster(to + i * access_bytes, words_of(sums, unit, i), barrier, rank);
        });
      });
    }
  }

  // Adds so many `slices`' `rows`, in order, to the first `units` of `sums`.
  template <class Sums>
  HEDDLE_DEVICE static void collect(Sums& sums, const char* rows, int row_bytes, int slices,
                                    int units) {
    detail::repeat<ceil_div(most_units, 2)>([&](int unit) {
      if (unit >= units) return;
      const char* from = rows + unit * unit_bytes;
      HEDDLE_NO_UNROLL
      for (int slice = 0; slice < slices; ++slice, from += row_bytes) {
        detail::repeat<accesses>([&](int i) {
          const auto more = ptx::load_shared<Words>(from + i * access_bytes);
          detail::repeat<Words::size>([&](int j) {
            using Word = Array<Sum, 4 / sizeof(Sum)>;
            std::uint32_t& word = sums[first_word(unit, i) + j];
            word = detail::bit_cast<std::uint32_t>(
                backends::add_each(detail::bit_cast<Word>(word), detail::bit_cast<Word>(more[j])));
          });
        });
      }
    });
  }

  template <class Sums>
  HEDDLE_DEVICE static Words words_of(const Sums& sums, int unit, int i) {
    const int word = first_word(unit, i);
    return {sums[word], sums[word + 1], sums[word + 2], sums[word + 3]};
  }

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
