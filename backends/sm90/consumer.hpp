/// @file
/// The warps that multiply.
#pragma once

#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/sm90/group_mma.hpp>
#include <heddle/backends/sm90/ring.hpp>

namespace heddle::backends::sm90 {

/// Hopper's main loop: one warpgroup's rows of each tile, times all its columns.
/// @tparam P  the Policies
/// @ingroup sm90
template <class P>
class Consumer {
  using Mma = typename P::Mma;
  using Count = typename P::Count;
  template <int N>
  static constexpr int words = Mma::template Form<N>::words;

 public:
  /// The accumulators of each 64 rows, for the widest tile.
  using Sums = Array<Array<std::uint32_t, words<P::tile_n>>, P::row_blocks>;

  /// The consumer whose rows start at @p row of each tile.
  HEDDLE_DEVICE Consumer(const BlockLayout& layout, int row)
      : layout_(layout), ring_(layout), rows_offset_(row * line_bytes) {}

  /// Sets @p sums to the product of the ring's next @p steps stages.
  HEDDLE_DEVICE void multiply(Sums& sums, Count steps) {
    find_width<P::fitted ? Mma::n : P::tile_n, P::tile_n>(sums, steps);
  }

 private:
  // The width is part of the instruction, so a kernel whose tiles are fitted to each problem holds
  // one loop for each width, and finds its own by halving a range.
  template <int Low, int High>
  HEDDLE_DEVICE void find_width(Sums& sums, Count steps) {
    constexpr int middle = (Low + High) / 2 / Mma::n * Mma::n;
    if constexpr (Low < High) {
      if (layout_.tile_n <= middle) {
        find_width<Low, middle>(sums, steps);
      } else {
        find_width<middle + Mma::n, High>(sums, steps);
      }
    } else if constexpr (Mma::run_length == 0) {
      run<High>(sums, steps);
    } else {
      run_and_promote<High>(sums, steps);
    }
  }

  // Each step's instructions are issued before the last step's are waited for, so the tensor cores
  // never run dry. Only then is the last step's stage handed back.
  template <int N>
  HEDDLE_DEVICE void run(Sums& sums, Count steps) {
    std::uint32_t last_stage = 0;
    HEDDLE_NO_UNROLL
    for (Count step = 0; step < steps; ++step) {
      ring_.wait_until_full();
      ptx::begin_wgmma();
      HEDDLE_UNROLL
      for (int i = 0; i < P::panels * P::row_blocks; ++i) {
        // A descriptor takes the address within the block, without its rank in the cluster.
        const std::uint32_t panel =
            (ring_.address() & 0x3FFFF) + i / P::row_blocks * layout_.panel_bytes;
        Mma::template multiply<N>(sums[i % P::row_blocks],
                                  panel + rows_offset_ + i % P::row_blocks * 64 * line_bytes,
                                  panel + layout_.a_bytes, step > 0 || i >= P::row_blocks);
      }
      ptx::commit_wgmma();
      ptx::wait_for_wgmma<1>();
      release(last_stage, step > 0);
      last_stage = ring_.empty();
      ring_.advance();
    }
    ptx::wait_for_wgmma<0>();
    release(last_stage, true);
    HEDDLE_UNROLL
    for (int i = 0; i < P::row_blocks * words<N>; ++i)
      ptx::settle(sums[i / words<N>][i % words<N>]);
  }

  // While one warpgroup adds a run to its total, the other has the tensor cores to itself. The
  // products with low parts are small enough to make one long run.
  template <int N>
  HEDDLE_DEVICE void run_and_promote(Sums& total, Count steps) {
    constexpr Count longest = ceil_div(Mma::run_length, P::tile_k);
    total = {};
    Sums part{};
    Count length = Mma::splits ? (Mma::products - 1) * steps : least(steps, longest);
    float scale = Mma::low_scale;
    HEDDLE_NO_UNROLL
    for (Count left = Mma::products * steps; left > 0;
         left -= length, length = least(left, longest), scale = 1) {
      run<N>(part, length);
      HEDDLE_UNROLL
      for (int i = 0; i < P::row_blocks * words<N>; ++i) {
        std::uint32_t& sum = total[i / words<N>][i % words<N>];
        sum = bit_cast<std::uint32_t>(bit_cast<float>(sum) +
                                      scale * bit_cast<float>(part[i / words<N>][i % words<N>]));
      }
    }
  }

  // Every block of the cluster writes into this one's stages, so lane i tells block i.
  HEDDLE_DEVICE void release(std::uint32_t barrier, bool wanted) const {
    ptx::arrive_in_cluster(barrier, ptx::lane_index(),
                           wanted && ptx::lane_index() < layout_.cluster());
  }

  const BlockLayout& layout_;
  Ring ring_;
  int rows_offset_;
};

}  // namespace heddle::backends::sm90
