/// @file
/// Two 8-bit factors with block scales on Hopper's tensor cores.
#pragma once

#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends::pipeline {

/// Multiplies each panel's elements from zero, and adds those sums to the real ones times the
/// scales of their row and column. A panel lies in one block. Models AsyncMma.
///
/// The scratch sums take registers too, so a wide tile goes through them in two pieces. The tensor
/// cores stay busy because the other warpgroup multiplies while this one adds.
/// @tparam P  the Product
/// @ingroup pipeline
template <class P, class Plain = WarpgroupMma<typename P::Unscaled>>
struct BlockScalingMma : Plain {
  /// The instruction, whose sums of integers are integers.
  using Inner = WarpgroupMma<Product<typename P::Left::Unscaled, typename P::Right::Unscaled,
                                     Common<typename P::A, typename P::B>>>;
  static constexpr bool scales = true;                       ///< It does.
  using Exchanged = BlockScalingMma<typename P::Exchanged>;  ///< The same for the transpose.
  static constexpr int run_length = Plain::k;                ///< The k of the scratch sums.
  static constexpr int widest = 128;                         ///< Their columns.
  static constexpr int sum_registers = 12;  ///< Of 16 x 16 sums, and their share of those.
  /// For `explain`.
  static constexpr Spelling instruction = Inner::instruction + ", by the scales of their blocks";
  /// The scratch sums.
  using Scratch = Array<std::uint32_t, Inner::template Form<widest>::words>;

  /// Adds the product of the @p ring's stage to @p sums, of @p N columns.
  /// @tparam K       the kernel's Policies
  /// @param top      the warpgroup's first row
  /// @param in_turn  calls its argument, which issues wgmma, when it is this warpgroup's turn
  template <class K, int N, class Sums, class InTurn>
  HEDDLE_DEVICE static void add_stage(Sums& sums, Scratch& scratch, const Ring& ring,
                                      const BlockLayout& layout, int top, InTurn in_turn) {
    using Second = typename K::Second;
    constexpr int products = Second::exists ? 2 : 1;
    constexpr int first = N <= widest ? N : round_up(N / 2, Plain::n);
    detail::repeat<K::panels * K::row_blocks * products>([&](int i) {
      const bool twin = i % products == 1;
      const int block = i / products % K::row_blocks;
      const int panel = i / products / K::row_blocks;
      const int row = top + block * wgmma_rows;
      const int left = twin && Second::has_left ? 2 : 0;
      const int right = twin && Second::has_right ? 3 : 1;
      const std::uint32_t start = ring.local_address() + panel * layout.panel_bytes;
      const Piece piece{
          start + (left == 2 ? layout.pair_bytes : 0) + row * line_bytes,
          start + (right == 3 ? layout.pair_bytes : layout.a_bytes),
          entries<K, typename K::A>(ring, left, row + (ptx::warp_index() & 3) * Plain::m, panel),
          entries<K, typename K::B>(ring, right, 0, panel),
          twin ? (Second::planes - 1) * K::tile_n : 0};
      add_piece<0, first>(sums[block], scratch, piece, in_turn);
      if constexpr (first < N) add_piece<first, N - first>(sums[block], scratch, piece, in_turn);
    });
  }

 private:
  struct Piece {
    std::uint32_t a;      // The shared address of its rows.
    std::uint32_t b;      // That of the tile's first column.
    const char* rows;     // The entry of the warp's first row.
    const char* columns;  // That of the tile's first column.
    int plane;            // The first column of its accumulator among the sums.
  };

  template <class K, class Side>
  HEDDLE_DEVICE static const char* entries(const Ring& ring, int factor, int line, int panel) {
    if constexpr (std::is_same_v<typename Side::Table, Absent>) {
      return nullptr;
    } else {
      return ring.tables(K::table_bytes) + K::table_at(factor) +
             Side::Table::offset(line, panel * Plain::k);
    }
  }

  // The rows or columns of the Factor `F` that are sure to have the same scale.
  template <class F>
  static constexpr int alike = [] {
    if constexpr (is_scaled<F>) return F::Blocks::alike;
    return Plain::n;
  }();

  // So many neighbouring scales of the Factor `F`, from number `first` on.
  template <class F, int Count>
  HEDDLE_DEVICE static Array<float, Count> scales_of([[maybe_unused]] const char* entries,
                                                     [[maybe_unused]] int first) {
    if constexpr (is_scaled<F>) {
      return ptx::load_shared<Array<float, Count>>(entries + bytes_of<float>(first));
    } else {
      return {1};
    }
  }

  template <int First, int N, class Words, class InTurn>
  HEDDLE_DEVICE static void add_piece(Words& sums, Scratch& scratch, const Piece& piece,
                                      InTurn in_turn) {
    using Left = typename P::Left;
    using Right = typename P::Right;
    in_turn([&] {
      ptx::wgmma_fence();
      Inner::template multiply<N>(scratch, piece.a, piece.b + First * line_bytes, false);
    });
    ptx::wgmma_commit();
    const int lane = ptx::lane_index();
    Array<float, 2> rows;
    detail::repeat<2>([&](int half) {
      rows[half] =
          alike<Left> > 1 && half == 1
              ? rows[0]
              : scales_of<Left, 1>(piece.rows, alike<Left> > 1 ? 0 : 8 * half + (lane >> 2))[0];
    });
    Array<float, N / Plain::n> units;
    if constexpr (alike<Right> > 1) {
      detail::repeat<units.size>(
          [&](int i) { units[i] = scales_of<Right, 1>(piece.columns, First / Plain::n + i)[0]; });
    }
    ptx::wgmma_wait<0>();
    detail::repeat<N / 2>([&](int i) { ptx::wgmma_fence_register(scratch[i]); });
    detail::repeat<N / 8>([&](int eight) {
      Array<float, 2> columns;
      if constexpr (alike<Right> > 1) {
        columns = {units[eight / 2], units[eight / 2]};
      } else {
        columns = scales_of<Right, 2>(piece.columns, First + 8 * eight + (lane & 3) * 2);
      }
      detail::repeat<4>([&](int i) {
        std::uint32_t& word = sums[(piece.plane + First) / 2 + 4 * eight + i];
        const auto part = static_cast<float>(Inner::pair(scratch, eight, i / 2)[i % 2]);
        word = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(word) +
                                               part * (rows[i / 2] * columns[i % 2]));
      });
    });
  }
};

}  // namespace heddle::backends::pipeline
