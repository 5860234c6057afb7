/// @file
/// Two 8-bit factors with block scales on Hopper's tensor cores.
#pragma once

#include <heddle/backends/pipeline/ring.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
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
  /// Starts @p sums anew, for the rows at @p top in the stages of @p ring. Its stage must be full.
  HEDDLE_DEVICE ScaledSum(Sums& sums, const Ring& ring, const BlockLayout& layout, FirstRows top)
      : sums_(sums), ring_(ring), layout_(layout), top_(top) {
    prepare(0);
    sums = {};
  }

  /// Adds the product of the ring's stage.
  ///
  /// From one wgmma's end to the next's start, the other warpgroup's must fill the tensor cores,
  /// and it is only just long enough. So all but the additions is done while a wgmma runs.
  /// @param meanwhile  other work, for which there is time while the first wgmma runs
  /// @param move_on    moves the ring to this sum's next stage, if it has one, and waits for that
  /// @param done       hands this stage back
  template <class Meanwhile, class MoveOn, class Done>
  HEDDLE_DEVICE void add_stage(Meanwhile meanwhile, MoveOn move_on, Done done) {
    detail::repeat<parts>([&](int i) {
      const Ready ready = next_;
      const Part part = part_of(i);
      detail::repeat<pieces>([&](int piece) {
        const bool last = piece == pieces - 1;
        const int first = least(piece * width, N - width);
        start(ready, first);
        if (i == 0 && piece == 0) meanwhile();
        Pairs pairs;
        detail::repeat<(ahead ? width / 8 : 0)>([&](int eight) {
          const int j = first + 8 * eight;
          const bool same = coarse<Right> && eight > 0 && j % alike != 0;
          pairs[eight] = same ? pairs[eight - 1] : pair_at(part, ready, j);
        });
        if (last && i == parts - 1) move_on();
        if (last) prepare((i + 1) % parts);
        ptx::wgmma_wait<0>();
        if (ahead && last && i == parts - 1) done();
        add_piece(part, ready, piece, pairs);
      });
    });
    if (!ahead) done();
  }

 private:
  static constexpr int products = Second::exists ? 2 : 1;
  static constexpr int parts = P::panels * P::row_blocks * products;

  // One product of 64 rows and one panel.
  struct Part {
    int panel;
    int block;
    int left;   // The number of its left factor.
    int right;  // That of its right one.
    int plane;  // The first column of its accumulator.
  };

  HEDDLE_DEVICE static Part part_of(int i) {
    const bool twin = i % products == 1;
    return {i / products / P::row_blocks, i / products % P::row_blocks,
            twin && Second::has_left ? 2 : 0, twin && Second::has_right ? 3 : 1,
            twin ? (Second::planes - 1) * P::tile_n : 0};
  }

  // Whether each 16 rows or columns of the Factor `F` are sure to have the same scale.
  template <class F>
  static constexpr bool coarse = !requires { requires F::Blocks::alike == 1; };
  // The columns that are sure to, from each multiple of it. Tiles of the full width start on
  // multiples of that, so their pieces may be whole blocks.
  static constexpr int alike = N == P::tile_n && N % 128 == 0 ? 128 : 16;
  // Whether there are registers for a piece's scales while it is multiplied.
  static constexpr bool ahead =
      coarse<Right> || (coarse<Left> && Second::planes * P::row_blocks * N <= 192);

  // What a Part needs, as far as it is found while the one before it is multiplied.
  struct Ready {
    std::uint32_t a;              // The shared address of its rows of the left factor.
    std::uint32_t b;              // That of its right factor.
    const char* tables;           // Its stage's ScaleTables.
    Array<float, 2> rows;         // The scales of the lane's rows.
    Array<float, N / alike> few;  // Those of the columns, if they are coarse.
  };

  // For each eight columns of a piece, the lane's two scales: those of its rows if the columns' are
  // coarse, and else those of its columns.
  using Pairs = Array<Array<float, 2>, width / 8>;

  // Gets ready for part number `i` of the ring's stage.
  HEDDLE_DEVICE void prepare(int i) {
    const Part part = part_of(i);
    const std::uint32_t panel = ring_.local_address() + part.panel * layout_.panel_bytes;
    next_.a = panel + (part.left == 2 ? layout_.pair_bytes : 0) +
              (top_.group + part.block * wgmma_rows) * line_bytes;
    next_.b = panel + (part.right == 3 ? layout_.pair_bytes : layout_.a_bytes);
    next_.tables = ring_.tables(P::table_bytes);
    const int row = top_.warp + part.block * wgmma_rows + (coarse<Left> ? 0 : lane_ >> 2);
    detail::repeat<2>([&](int half) {
      next_.rows[half] = scales<typename P::A::Table, 1>(
          next_, part.left, row + (coarse<Left> ? 0 : 8 * half), part.panel)[0];
    });
    constexpr int run = alike == 16 && P::tile_n % 64 == 0 ? 4 : 1;  // In one load.
    detail::repeat<(coarse<Right> ? N / alike : 0)>([&](int j) {
      next_.few[j] = scales<typename P::B::Table, run>(next_, part.right, j / run * run * alike,
                                                       part.panel)[j % run];
    });
  }

  // Starts to multiply the piece that begins at column `first` into the scratch sums.
  HEDDLE_DEVICE void start(const Ready& ready, int first) {
    ptx::wgmma_fence();
    Inner::template multiply<width>(scratch_, ready.a, ready.b + first * line_bytes, false);
    ptx::wgmma_commit();
  }

  // Adds the scratch sums to the real ones. Going along a row keeps its scale the same from each
  // instruction to the next, which spares reading it: wgmma takes half of what registers can give.
  HEDDLE_DEVICE void add_piece(const Part& part, const Ready& ready, int piece, Pairs& pairs) {
    const int first = least(piece * width, N - width);
    detail::repeat<width / 2>([&](int i) { ptx::wgmma_fence_register(scratch_[i]); });
    detail::repeat<width / 4>([&](int pair) {
      const int half = coarse<Right> ? pair / (width / 8) : pair % 2;
      const int eight = coarse<Right> ? pair % (width / 8) : pair / 2;
      const int j = first + 8 * eight;
      if (j < piece * width) return;  // The piece before has it too.
      if (!ahead && half == 0) pairs[eight] = pair_at(part, ready, j);
      detail::repeat<2>([&](int i) {
        std::uint32_t& word = sums_[part.block][(part.plane + j) / 2 + 2 * half + i];
        const auto more = static_cast<float>(Inner::pair(scratch_, eight, half)[i]);
        const float scale = coarse<Right> ? pairs[eight][half] : ready.rows[half] * pairs[eight][i];
        word = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(word) + more * scale);
      });
    });
  }

  // The pair for the eight columns from `j` on.
  [[nodiscard]] HEDDLE_DEVICE Array<float, 2> pair_at([[maybe_unused]] const Part& part,
                                                      const Ready& ready, int j) const {
    if constexpr (coarse<Right>) {
      // If the compiler put these off, it would have to copy the scales out of the next ones' way.
      return {ptx::opaque(ready.rows[0] * ready.few[j / alike]),
              ptx::opaque(ready.rows[1] * ready.few[j / alike])};
    } else {
      return scales<typename P::B::Table, 2>(ready, part.right, j + (lane_ & 3) * 2, part.panel);
    }
  }

  // So many neighbouring entries of factor number `factor`, from that of its row `line` on.
  template <class Table, int Count>
  [[nodiscard]] HEDDLE_DEVICE static Array<float, Count> scales([[maybe_unused]] const Ready& ready,
                                                                [[maybe_unused]] int factor,
                                                                [[maybe_unused]] int line,
                                                                [[maybe_unused]] int panel) {
    if constexpr (std::is_same_v<Table, Absent>) {
      Array<float, Count> ones;
      detail::repeat<Count>([&](int i) { ones[i] = 1; });
      return ones;
    } else {
      return ptx::load_shared<Array<float, Count>>(ready.tables + P::table_at(factor) +
                                                   Table::offset(line, panel * Inner::k));
    }
  }

  Sums& sums_;
  const Ring& ring_;
  const BlockLayout& layout_;
  FirstRows top_;
  int lane_ = ptx::opaque(ptx::lane_index());
  Ready next_{};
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
