/// @file
/// Two 8-bit factors with block scales on Hopper's tensor cores.
#pragma once

#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends::pipeline {

/// A warpgroup's sum over stages whose factors have scales, for @p N columns.
///
/// A panel lies in one block. Its elements are multiplied into scratch sums, which are added to the
/// real ones times the scales of their row and column, while the other warpgroup has the tensor
/// cores. Scratch sums take registers too, so a wide tile goes through them in two pieces.
/// @tparam Inner        the WarpgroupMma on the elements
/// @tparam Left, Right  the Factor on each side
/// @tparam P            the Policies
/// @ingroup pipeline
template <class Inner, class Left, class Right, class P, int N>
class ScaledSum {
  using Second = typename P::Second;
  using Sums = Array<Array<std::uint32_t, Second::planes * P::tile_n / 2>, P::row_blocks>;
  // The columns of a piece. Those of integers come in larger steps, so two may overlap.
  static constexpr int width = N <= 128 ? N : round_up(N / 2, Float8<typename Inner::A> ? 8 : 16);

 public:
  /// Starts @p sums anew, for the rows at @p top in the stages of @p ring.
  HEDDLE_DEVICE ScaledSum(Sums& sums, const Ring& ring, const BlockLayout& layout, FirstRows top)
      : sums_(sums), ring_(ring), layout_(layout), top_(top) {
    sums = {};
  }

  /// Adds the product of the ring's stage, and calls @p done once that is no longer read.
  template <class Done>
  HEDDLE_DEVICE void add_stage(Done done) {
    constexpr int products = Second::exists ? 2 : 1;
    constexpr int parts = P::panels * P::row_blocks * products;
    detail::repeat<parts>([&](int i) {
      const Part part{i / products / P::row_blocks, i / products % P::row_blocks,
                      i % products == 1};
      add_piece<0, 0>(part, width == N && i == parts - 1, done);
      if constexpr (width < N) add_piece<N - width, width>(part, i == parts - 1, done);
    });
  }

 private:
  // One product of 64 rows and one panel.
  struct Part {
    int panel;
    int block;
    bool twin;
  };

  // Whether each 16 rows or columns of the Factor `F` are sure to have the same scale.
  template <class F>
  static constexpr bool coarse = !requires { requires F::Blocks::alike == 1; };
  // The columns that are sure to, from each multiple of it. Tiles of the full width start on
  // multiples of that, so their pieces may be whole blocks.
  static constexpr int alike = !coarse<Right> ? 8 : (N == P::tile_n && N % 128 == 0 ? 128 : 16);

  // So many neighbouring scales of factor number `factor`, from its row `line` on.
  template <class Table, int Count>
  HEDDLE_DEVICE static Array<float, Count> scales([[maybe_unused]] const char* tables,
                                                  [[maybe_unused]] int factor,
                                                  [[maybe_unused]] int line,
                                                  [[maybe_unused]] int panel) {
    if constexpr (std::is_same_v<Table, Absent>) {
      return {1};
    } else {
      return ptx::load_shared<Array<float, Count>>(tables + P::table_at(factor) +
                                                   Table::offset(line, panel * Inner::k));
    }
  }

  // Multiplies the piece that starts at column `First`, and adds its columns from `Fresh` on.
  template <int First, int Fresh, class Done>
  HEDDLE_DEVICE void add_piece(const Part& part, bool last, Done done) {
    const int left = part.twin && Second::has_left ? 2 : 0;
    const int right = part.twin && Second::has_right ? 3 : 1;
    const int down = part.block * wgmma_rows;
    const std::uint32_t panel = ring_.local_address() + part.panel * layout_.panel_bytes;
    // The tensor cores wait for all that a warpgroup does between its wgmma, beyond the time of the
    // other's. So scales are read first, as far as the registers go.
    using RowTable = typename P::A::Table;
    using ColumnTable = typename P::B::Table;
    const char* tables = ring_.tables(P::table_bytes);
    const int row = top_.warp + down + (coarse<Left> ? 0 : lane_ >> 2);
    Array<float, 2> rows{scales<RowTable, 1>(tables, left, row, part.panel)[0]};
    rows[1] = coarse<Left> ? rows[0] : scales<RowTable, 1>(tables, left, row + 8, part.panel)[0];
    const auto columns_at = [&](int j) {
      if constexpr (coarse<Right>) {
        const float both = scales<ColumnTable, 1>(tables, right, j, part.panel)[0];
        return Array<float, 2>{both, both};
      } else {
        return scales<ColumnTable, 2>(tables, right, j + (lane_ & 3) * 2, part.panel);
      }
    };
    constexpr int eights = (First + width - Fresh) / 8;
    constexpr bool ahead =
        coarse<Right> || (coarse<Left> && Second::planes * P::row_blocks * N <= 192);
    // The first of the piece's eights that has the same scales as number `i`.
    const auto leader = [](int i) {
      return most(((Fresh + 8 * i) / alike * alike - Fresh) / 8, 0);
    };
    Array<Array<float, 2>, eights> columns;
    detail::repeat<(ahead ? eights : 0)>([&](int i) {
      columns[i] = leader(i) == i ? columns_at(Fresh + 8 * i) : columns[leader(i)];
    });

    ptx::wgmma_fence();
    Inner::template multiply<width>(
        scratch_, panel + (left == 2 ? layout_.pair_bytes : 0) + (top_.group + down) * line_bytes,
        panel + (right == 3 ? layout_.pair_bytes : layout_.a_bytes) + First * line_bytes, false);
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    if (last && ahead) done();
    detail::repeat<width / 2>([&](int i) { ptx::wgmma_fence_register(scratch_[i]); });
    const int plane = part.twin ? (Second::planes - 1) * P::tile_n : 0;
    detail::repeat<eights>([&](int eight) {
      const int j = Fresh + 8 * eight;
      if constexpr (!ahead) columns[eight] = columns_at(j);
      detail::repeat<4>([&](int i) {
        std::uint32_t& word = sums_[part.block][(plane + j) / 2 + i];
        const auto more = static_cast<float>(Inner::pair(scratch_, (j - First) / 8, i / 2)[i % 2]);
        word = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(word) +
                                               more * (rows[i / 2] * columns[eight][i % 2]));
        ptx::wgmma_fence_register(word);  // Put off, it would need the scratch sums twice.
      });
    });
    if (last && !ahead) done();
  }

  Sums& sums_;
  const Ring& ring_;
  const BlockLayout& layout_;
  FirstRows top_;
  int lane_ = ptx::opaque(ptx::lane_index());
  Array<std::uint32_t, width / 2> scratch_{};
};

/// Multiplies 8-bit elements as they are, and applies their blocks' scales to the sums. Models
/// AsyncMma.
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
  static constexpr int sum_registers = 12;  ///< Of 16 x 16 sums, and their share of those.
  /// For `explain`.
  static constexpr Spelling instruction = Inner::instruction + ", by the scales of their blocks";
  /// What sums @p N columns, in a kernel with the @p Policies.
  template <class Policies, int N>
  using StageSum = ScaledSum<Inner, typename P::Left, typename P::Right, Policies, N>;
};

}  // namespace heddle::backends::pipeline
