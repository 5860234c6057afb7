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
  // The columns of a piece. Those of integers come in larger steps, so two may share some.
  static constexpr int width = N <= 128 ? N : round_up(N / 2, Float8<typename Inner::A> ? 8 : 16);
  static constexpr int pieces = ceil_div(N, width);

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
      const bool twin = i % products == 1;
      const Part part{i / products / P::row_blocks, i / products % P::row_blocks,
                      twin && Second::has_left ? 2 : 0, twin && Second::has_right ? 3 : 1,
                      twin ? (Second::planes - 1) * P::tile_n : 0};
      add_part(part, [&] {
        if (i == parts - 1) done();
      });
    });
  }

 private:
  // One product of 64 rows and one panel.
  struct Part {
    int panel;
    int block;
    int left;   // The number of its left factor.
    int right;  // That of its right one.
    int plane;  // The first column of its accumulator.
  };

  // Whether each 16 rows or columns of the Factor `F` are sure to have the same scale.
  template <class F>
  static constexpr bool coarse = !requires { requires F::Blocks::alike == 1; };
  // The columns that are sure to, from each multiple of it. Tiles of the full width start on
  // multiples of that, so their pieces may be whole blocks.
  static constexpr int alike = !coarse<Right> ? 8 : (N == P::tile_n && N % 128 == 0 ? 128 : 16);
  // Whether there are registers for a piece's scales while it is multiplied.
  static constexpr bool ahead =
      coarse<Right> || (coarse<Left> && Second::planes * P::row_blocks * N <= 192);

  template <class Done>
  HEDDLE_DEVICE void add_part(const Part& part, Done done) {
    using Table = typename P::A::Table;
    const int row = top_.warp + part.block * wgmma_rows + (coarse<Left> ? 0 : lane_ >> 2);
    Array<float, 2> rows{scales<Table, 1>(part.left, row, part.panel)[0]};
    rows[1] = coarse<Left> ? rows[0] : scales<Table, 1>(part.left, row + 8, part.panel)[0];
    // Scales that are few are read first, since a load is slow while wgmma reads shared memory.
    Array<float, N / alike> few;
    detail::repeat<(coarse<Right> ? few.size : 0)>([&](int i) {
      few[i] = scales<typename P::B::Table, 1>(part.right, i * alike, part.panel)[0];
    });
    // Those of the lane's two columns, among the eight from `j` on.
    const auto columns_at = [&](int j) {
      if constexpr (coarse<Right>) {
        return Array<float, 2>{few[j / alike], few[j / alike]};
      } else {
        return scales<typename P::B::Table, 2>(part.right, j + (lane_ & 3) * 2, part.panel);
      }
    };

    detail::repeat<pieces>([&](int piece) {
      const int first = least(piece * width, N - width);
      start(part, first);
      Array<Array<float, 2>, width / 8> columns;
      detail::repeat<(ahead ? width / 8 : 0)>(
          [&](int i) { columns[i] = columns_at(first + 8 * i); });
      ptx::wgmma_wait<0>();
      if (ahead && piece == pieces - 1) done();

      detail::repeat<width / 2>([&](int i) { ptx::wgmma_fence_register(scratch_[i]); });
      detail::repeat<width / 8>([&](int eight) {
        const int j = first + 8 * eight;
        if (j < piece * width) return;  // The piece before has it too.
        if constexpr (!ahead) columns[eight] = columns_at(j);
        detail::repeat<4>([&](int i) {
          std::uint32_t& word = sums_[part.block][(part.plane + j) / 2 + i];
          const auto more = static_cast<float>(Inner::pair(scratch_, eight, i / 2)[i % 2]);
          word = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(word) +
                                                 more * (rows[i / 2] * columns[eight][i % 2]));
        });
      });
    });
    if (!ahead) done();
  }

  // Starts to multiply the piece that begins at column `first` into the scratch sums.
  HEDDLE_DEVICE void start(const Part& part, int first) {
    const std::uint32_t panel = ring_.local_address() + part.panel * layout_.panel_bytes;
    const std::uint32_t a = panel + (part.left == 2 ? layout_.pair_bytes : 0);
    const std::uint32_t b = panel + (part.right == 3 ? layout_.pair_bytes : layout_.a_bytes);
    ptx::wgmma_fence();
    Inner::template multiply<width>(scratch_,
                                    a + (top_.group + part.block * wgmma_rows) * line_bytes,
                                    b + first * line_bytes, false);
    ptx::wgmma_commit();
  }

  // So many neighbouring scales of factor number `factor`, from its row `line` on.
  template <class Table, int Count>
  [[nodiscard]] HEDDLE_DEVICE Array<float, Count> scales([[maybe_unused]] int factor,
                                                         [[maybe_unused]] int line,
                                                         [[maybe_unused]] int panel) const {
    if constexpr (std::is_same_v<Table, Absent>) {
      return {1};
    } else {
      return ptx::load_shared<Array<float, Count>>(ring_.tables(P::table_bytes) +
                                                   P::table_at(factor) +
                                                   Table::offset(line, panel * Inner::k));
    }
  }

  Sums& sums_;
  const Ring& ring_;
  const BlockLayout& layout_;
  FirstRows top_;
  int lane_ = ptx::opaque(ptx::lane_index());
  // One array for both pieces, or ptxas would take registers for two.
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
