/// @file
/// The warps that load.
#pragma once

#include <heddle/backends/common/scheduler.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/sm90/loaders.hpp>

namespace heddle::backends::sm90 {

/// Fills the ring, as far ahead as it has room: into the next tile while this one is being stored.
/// @tparam P  the Policies
/// @ingroup sm90
template <class P>
class Producer {
  using Mma = typename P::Mma;

 public:
  /// The producer of the block that is number @p rank in its cluster.
  HEDDLE_DEVICE Producer(const typename P::LoaderA& a, const typename P::LoaderB& b,
                         const BlockLayout& layout, int rank)
      : a_(a),
        b_(b),
        layout_(layout),
        ring_(layout),
        down_(rank & (layout.cluster_m - 1)),
        across_(rank >> (layout.cluster_m - 1)) {}

  /// Loads the factors of @p work, and calls @p meanwhile with the count of steps that are left.
  ///
  /// Split floats take a pass over k for each product. Those with a low part come first, so that
  /// the small sums are complete before they meet the large ones.
  template <class Meanwhile>
  HEDDLE_DEVICE void load(const Work& work, Meanwhile meanwhile) {
    HEDDLE_NO_UNROLL
    for (int pass = Mma::products - 1; pass >= 0; --pass) {
      const int part_a = P::parts_a == 2 && pass == 1 ? 1 : 0;
      const int part_b = P::parts_b == 2 && pass == P::parts_a ? 1 : 0;
      auto left = static_cast<typename P::Count>(ceil_div(work.k_end - work.k_begin, P::tile_k));
      HEDDLE_NO_UNROLL
      for (Index k = work.k_begin; left > 0; k += P::tile_k) {
        ring_.wait_until_empty();
        fill({work.batch, work.row, k, part_a}, {work.batch, work.column, k, part_b});
        ring_.advance();
        --left;
        if (pass == 0) meanwhile(left);
      }
    }
  }

  /// Waits for the last arrivals from other blocks, which must not find this one gone.
  HEDDLE_DEVICE void finish() {
    for (int i = 0; layout_.cluster() > 1 && i < layout_.stages; ++i) {
      ring_.wait_until_empty();
      ring_.advance();
    }
  }

 private:
  HEDDLE_DEVICE void fill(Panel a, Panel b) const {
    if constexpr (P::general) {
      HEDDLE_NO_UNROLL
      for (int i = 0; i < P::panels; ++i, a.k += Mma::k, b.k += Mma::k) {
        char* to = ptx::shared_memory() + ring_.offset() + i * layout_.panel_bytes;
        a_.load(to, a, ptx::thread_index());
        b_.load(to + layout_.a_bytes, b, ptx::thread_index());
      }
      ptx::publish_to_async_units();
      ptx::arrive(ring_.full());
    } else if (ptx::elect_one()) {
      const Sharing same_row{layout_.cluster_n, across_,
                             static_cast<std::uint16_t>((1 | 1 << layout_.cluster_m) << down_)};
      const Sharing same_column{layout_.cluster_m, down_,
                                static_cast<std::uint16_t>(3 << 2 * across_)};
      ptx::arrive_expecting(ring_.full(), layout_.stage_bytes);
      HEDDLE_UNROLL
      for (int i = 0; i < P::panels; ++i, a.k += Mma::k, b.k += Mma::k) {
        const std::uint32_t to = ring_.address() + i * layout_.panel_bytes;
        a_.load(to, a, same_row, ring_.full());
        b_.load(to + layout_.a_bytes, b, same_column, ring_.full());
      }
    }
  }

  const typename P::LoaderA& a_;
  const typename P::LoaderB& b_;
  const BlockLayout& layout_;
  Ring ring_;
  int down_;    // The block's row in its cluster.
  int across_;  // Its column.
};

}  // namespace heddle::backends::sm90
