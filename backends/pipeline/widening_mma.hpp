/// @file
/// Narrow weights on Hopper's tensor cores.
#pragma once

#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/tile/quad_readers.hpp>

namespace heddle::backends::pipeline {

/// A warpgroup's sum over stages whose left factor is narrow, for @p N columns.
///
/// Each warp decodes its rows of a stage into registers, while the other warpgroup has the tensor
/// cores. All that it reads goes into wgmma, so TMA's next write needs no proxy fence.
/// @tparam Plain  the WarpgroupMma on the widened factors
/// @tparam F      the left Factor
/// @tparam P      the Policies
/// @ingroup pipeline
template <class Plain, class F, class P, int N>
class WidenedSum {
  static constexpr int step = 32;  // The k of a fragment.
  static constexpr int lefts = P::Second::lefts;
  static constexpr int each = lefts * P::row_blocks;  // Fragments in a step.
  static constexpr int fragments = each * P::tile_k / step;
  // Those that are decoded together.
  static constexpr int at_once = least(power_of_two_in(fragments), P::blocks_per_sm == 1 ? 8 : 4);
  using Reader = WideningReader<F, typename Plain::A, true, step / 8>;
  using Sums = Array<Array<std::uint32_t, P::Second::planes * P::tile_n / 2>, P::row_blocks>;

 public:
  /// Starts @p sums anew, for the rows at @p top in the stages of @p ring.
  HEDDLE_DEVICE WidenedSum(Sums& sums, const Ring& ring, const BlockLayout& layout, FirstRows top)
      : sums_(sums), ring_(ring), layout_(layout), top_(top.warp) {}

  /// Adds the product of the ring's stage.
  /// @param in_turn  calls what issues wgmmas, once the other warpgroup has issued its own
  /// @param move_on  moves the ring to this sum's next stage, if it has one, and waits for that
  /// @param done     hands this stage back
  template <class InTurn, class MoveOn, class Done>
  HEDDLE_DEVICE void add_stage(InTurn in_turn, MoveOn move_on, Done done) {
    // Beside narrow wgmmas, to ask for the next stage is a good part of the time, so it is done
    // while they run. That holds this stage until the next is there, which a short ring of large
    // stages cannot afford.
    const bool early = N <= 32 || (N <= 64 && layout_.stages > 3);
    constexpr int rounds = fragments / at_once;
    detail::repeat<rounds>([&](int round) {
      Array<typename Reader::Fragment, at_once> decoded;
      detail::repeat<at_once>(
          [&](int i) { decoded[i] = Reader::decode(load(round * at_once + i)); });
      // Nothing is decoded while these run. It would gain little, as a wgmma keeps its warp from
      // issuing while it reads registers, and ptxas has been seen to give it those very ones.
      detail::repeat<8 * at_once>([&](int i) { ptx::wgmma_fence_register(decoded[i / 8][i % 8]); });
      in_turn([&] {
        ptx::wgmma_fence();
        detail::repeat<at_once>([&](int i) { multiply(round * at_once + i, decoded[i]); });
        ptx::wgmma_commit();
      });
      if (early && round == rounds - 1) move_on();
      ptx::wgmma_wait<0>();
    });
    done();
    detail::repeat<each * N / 2>([&](int i) {
      const int part = i / (N / 2);
      ptx::wgmma_fence_register(sums_[part / lefts][part % lefts * twin + i % (N / 2)]);
    });
    started_ = true;
    if (!early) move_on();
  }

 private:
  static constexpr int twin = (P::Second::planes - 1) * P::tile_n / 2;  // Where its sums start.

  // Registers cannot be transposed.
  struct Form : Plain::template Form<N> {
    static constexpr Spelling options = Spelling{} + (Plain::b_along_k ? ", 1, 1, 0" : ", 1, 1, 1");
  };

  [[nodiscard]] HEDDLE_DEVICE typename Reader::Coded load(int i) const {
    const int row = top_ + i % each / lefts * wgmma_rows;
    const int k = i / each * step;
    FragmentBlocks blocks;
    if constexpr (is_scaled<F>) {
      blocks.entries =
          ring_.tables(P::table_bytes) + P::table_at(2 * (i % lefts)) + P::A::Table::offset(row, k);
    }
    return Reader::template load<SwizzledLayout<typename F::Element, true, P::tile_m, P::tile_k>>(
        ring_.data() + i % lefts * layout_.pair_bytes, row, k, blocks);
  }

  HEDDLE_DEVICE void multiply(int i, const typename Reader::Fragment& fragment) {
    using Descriptor = PanelDescriptor<Plain::b_along_k>;
    const int k = i / each * step;
    const std::uint32_t panel =
        ring_.local_address() + layout_.a_bytes + k / Plain::k * layout_.panel_bytes;
    const int steps = k % Plain::k / 16;
    const Array<std::uint64_t, 2> b{Descriptor::at(panel, steps), Descriptor::at(panel, steps + 1)};
    auto& own = sums_[i % each / lefts];
    if (i % lefts == 0) {
      ptx::wgmma_from_registers<Form>(own, fragment, b, started_ || k > 0);
    } else {
      ptx::wgmma_from_registers<Form, twin>(own, fragment, b, started_ || k > 0 || twin == 0);
    }
  }

  Sums& sums_;
  const Ring& ring_;
  const BlockLayout& layout_;
  int top_;
  bool started_ = false;
};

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
  /// What sums @p N columns, in a kernel with the @p Policies.
  template <class Policies, int N>
  using StageSum = WidenedSum<Plain, typename P::Left, Policies, N>;
};

}  // namespace heddle::backends::pipeline
