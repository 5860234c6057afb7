/// @file
/// Narrow weights on Hopper's tensor cores.
#pragma once

#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/tile/quad_readers.hpp>

namespace heddle::backends::pipeline {

/// The Factor @p F as wgmma sees it, once it is widened to @p W.
template <class F, class W>
using Widened = Factor<W, std::conditional_t<is_coded<F>, PlainLines<true>, typename F::Layout>>;

/// Decodes a narrow left factor in registers, from where wgmma can take that side. Models AsyncMma.
///
/// Weights on the right therefore make the kernel exchange the factors. That also makes the tokens
/// wgmma's columns, of which it can take as few as 16.
/// @tparam P  the Product
/// @ingroup pipeline
template <class P, class W = typename P::Wide,
          class Plain = WarpgroupMma<
              Product<Widened<typename P::Left, W>, Widened<typename P::Right, W>, float>>>
struct WideningMma : Plain {
  static constexpr bool widens = true;                   ///< It does.
  using Decoded = W;                                     ///< What it widens to.
  using A = typename P::A;                               ///< The left factor's elements.
  using B = typename P::B;                               ///< The right factor's.
  using Exchanged = WideningMma<typename P::Exchanged>;  ///< The same for the transpose.
  /// For `explain`.
  static constexpr Spelling instruction = Plain::instruction + ", on a factor widened in registers";

  /// Starts to add the product of the @p ring's stage to @p sums, of @p N columns.
  ///
  /// It goes in steps of 32 of k. While tensor cores multiply one, the warp decodes the next, and
  /// the loads of the one after that are under way.
  /// @tparam K    the kernel's Policies
  /// @param top   the warpgroup's first row
  /// @param add   whether @p sums have been started
  /// @param done  called once the stage before this one is no longer read
  template <class K, int N, class Sums, class Done>
  HEDDLE_DEVICE static void multiply_stage(Sums& sums, const Ring& ring, const BlockLayout& layout,
                                           int top, bool add, Done done) {
    using Reader = WideningReader<typename P::Left, W, true, step / 8>;
    using Stage = SwizzledLayout<A, true, K::tile_m, K::tile_k>;
    constexpr int lefts = K::Second::lefts;
    constexpr int each = lefts * K::row_blocks;  // Fragments in a step.
    constexpr int all = each * K::tile_k / step;
    const int first = top + (ptx::warp_index() & 3) * Plain::m;
    const auto load = [&](int i) {
      const int twin = i % lefts;
      const int row = first + i % each / lefts * wgmma_rows;
      FragmentBlocks blocks;
      if constexpr (P::scaled) {
        blocks.entries = ring.tables(K::table_bytes) + K::table_at(2 * twin) +
                         K::A::Table::offset(row, i / each * step);
      }
      return Reader::template load<Stage>(ring.data() + twin * layout.pair_bytes, row,
                                          i / each * step, blocks);
    };
    auto next = load(0);
    detail::repeat<all>([&](int i) {
      const auto coded = next;
      if (i + 1 < all) next = load(i + 1);
      const auto fragment = Reader::decode(coded);
      const int k = i / each * step;
      const std::uint64_t b = PanelDescriptor<Plain::b_along_k>::at(
          ring.local_address() + layout.a_bytes + k / Plain::k * layout.panel_bytes +
          k % Plain::k * PanelDescriptor<Plain::b_along_k>::step);
      auto& own = sums[i % each / lefts];
      ptx::wgmma_fence();
      if (i % lefts == 0) {
        ptx::wgmma_from_registers<FromRegisters<N>>(own, fragment, b, add || k > 0);
      } else {
        constexpr int plane = K::Second::planes - 1;
        ptx::wgmma_from_registers<FromRegisters<N>, plane * FromRegisters<K::tile_n>::words>(
            own, fragment, b, add || k > 0 || plane == 0);
      }
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      if (i == 0) done();
    });
#ifndef NO_FENCE
    ptx::fence_proxy_async();  // TMA's next write must not overtake this lane's reads.
#endif
    ptx::sync_warp();
  }

 private:
  static constexpr int step = 32;

  // Registers cannot be transposed.
  template <int N>
  struct FromRegisters : Plain::template Form<N> {
    static constexpr Spelling options = Spelling{} + (Plain::b_along_k ? ", 1, 1, 0" : ", 1, 1, 1");
  };
};

}  // namespace heddle::backends::pipeline
