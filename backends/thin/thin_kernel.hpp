/// @file
/// The kernel for matrix-vector, dot and tall-thin products, and for batches of tiny matrices.
///
/// The two main loops stage their factors in shared memory, because each element is used hundreds
/// of times. Here it is used a few times, and the only thing to wait for is DRAM. So threads load
/// elements straight into registers, many at once, and multiply them on the ordinary cores. Each
/// launch chooses how they share the rows, the columns, k and the matrices.
#pragma once

#include <heddle/backends/schedule/raster_scheduler.hpp>
#include <heddle/backends/thin/line_reader.hpp>
#include <heddle/backends/thin/team_sums.hpp>
#include <heddle/backends/tile/run_length.hpp>

namespace heddle::backends::thin {

/// A whole GEMM whose tiles are a few rows tall or a few columns wide.
/// @tparam P  the Product. Its layouts are not used, and it is rounded to tf32 if it says so
/// @ingroup thin
template <class P, Epilogue E>
struct ThinKernel {
  static constexpr int threads = block_threads;  ///< Threads in a block.
  static constexpr int blocks_per_sm = 2;        ///< Blocks that must fit the registers.
  static constexpr int shared_alignment = 16;    ///< What its shared memory must start on.

  Strided<typename P::A> a;   ///< The left factor.
  Strided<typename P::B> b;   ///< The right factor.
  Spread spread;              ///< How threads share a block's work.
  RasterScheduler scheduler;  ///< The order of the work. Its batch counts a block's matrices once.
  int batch;                  ///< The real batch.
  TileWriter<E> writer;       ///< Where sums go.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    Seat seat = spread.seat_of(ptx::thread_index());
    HEDDLE_NO_UNROLL
    for (int item = ptx::block_index(); item < static_cast<int>(scheduler.items);
         item += ptx::block_count()) {
      // The main loop has no registers to spare, so the tile waits for it in shared memory.
      char* saved = ptx::shared_memory() + sums_bytes<Sum>;
      bool working = false;
      HEDDLE_NO_UNROLL
      for (int done = 0, depth = 1; done < depth; done += short_run * spread.team.k) {
        Tile<int> tile = scheduler.at(static_cast<int>(ptx::afresh(item)));
        if (ptx::thread_index() == 0) ptx::store_shared(saved, tile);
        tile.batch = tile.batch * spread.matrices + seat.matrix;
        working = seat.matrix < spread.matrices && tile.batch < batch;
        depth = tile.depth;
        ptx::wait_for_earlier_kernels();
        ptx::let_next_kernel_start();
        if (!working) break;
        const Sums sums = multiply(tile, seat, done + seat.layer);
        seat = detail::bit_cast<Seat>(
            static_cast<std::uint32_t>(ptx::afresh(detail::bit_cast<std::uint32_t>(seat))));
        TeamSums<Sum>(spread, seat, scheduler.tiling.tile).put(sums, done > 0);
      }
      const TeamSums<Sum> layers(spread, seat, scheduler.tiling.tile);
      layers.fold(working);
      auto tile = ptx::load_shared<Tile<int>>(saved);
      tile.batch = tile.batch * spread.matrices + seat.matrix;
      if (working) layers.write(writer, tile);
      ptx::sync_block();
    }
  }

 private:
  using Sum = typename P::Sum;
  using C = Common<Sum>;
  static constexpr int side = side_for(sizeof(Sum));
  using Sums = Array<Array<Sum, side>, side>;

  // This thread's sums over the run in which it starts so many k into the slice. A long slice
  // has several runs, which are added in shared memory.
  [[nodiscard]] HEDDLE_DEVICE Sums multiply(const Tile<int>& tile, Seat seat, int done) const {
    const auto steps =
        ceil_div<unsigned>(inside(tile.depth - done, short_run * spread.team.k), spread.team.k);
    const int k = scheduler.k_begin<int>(tile.slice) + done;
    Sums sums{};
    if (steps == 0 || !nodes::needs_product(writer.epilogue.tree)) return sums;
    if (scheduler.size.n == 1) {
      add_run<side, 1>(sums, tile, seat, k, steps);
    } else if (scheduler.size.m == 1) {
      add_run<1, side>(sums, tile, seat, k, steps);
    } else {
      add_run<side, side>(sums, tile, seat, k, steps);
    }
    return sums;
  }

  // The main loop. Its one short round comes first, while the readers still hold zeros.
  template <int Rows, int Columns>
  HEDDLE_DEVICE void add_run(Sums& sums, const Tile<int>& tile, Seat seat, int k,
                             unsigned steps) const {
    using A = typename P::A;
    using B = typename P::B;
    constexpr int in_flight =
        thin::steps_in_flight(Rows * registers_of<A> + Columns * registers_of<B>);
    const Shape& team = spread.team;
    LineReader<A, Rows, in_flight> left(a, tile.batch, tile.row + seat.row, team.m,
                                        tile.row + tile.rows - 1, k, team.k);
    LineReader<B, Columns, in_flight> right(b, tile.batch, tile.column + seat.column, team.n,
                                            tile.column + tile.columns - 1, k, team.k);
    HEDDLE_NO_UNROLL
    for (unsigned round = (steps - 1) % in_flight + 1; steps > 0;
         steps -= round, round = in_flight) {
      HEDDLE_UNROLL
      for (int step = 0; step < in_flight; ++step) {
        left.load(step, static_cast<unsigned>(step) < round);
        right.load(step, static_cast<unsigned>(step) < round);
      }
      left.advance(round);
      right.advance(round);
      HEDDLE_UNROLL
      for (int step = 0; step < in_flight; ++step) {
        Array<C, Columns> y;
        HEDDLE_UNROLL
        for (int j = 0; j < Columns; ++j) y[j] = widened<typename P::Right>(right.at(step, j));
        HEDDLE_UNROLL
        for (int i = 0; i < Rows; ++i) {
          const C x = widened<typename P::Left>(left.at(step, i));
          HEDDLE_UNROLL
          for (int j = 0; j < Columns; ++j) sums[i][j] = detail::multiply_add(x, y[j], sums[i][j]);
        }
      }
    }
  }

  // An element of the Factor F as it is multiplied: under tf32, as tensor cores would read it.
  template <class F>
  HEDDLE_DEVICE static C widened(typename F::Element element) {
    if constexpr (P::precision == Precision::tf32 && std::is_same_v<typename F::Element, float>) {
      constexpr std::uint32_t tf32_bits = 0xFFFFE000;
      return detail::bit_cast<float>(ptx::nudge_to_tf32(element) & tf32_bits);
    } else {
      return detail::conjugate_if<F::conjugate>(detail::convert<C>(element));
    }
  }
};

}  // namespace heddle::backends::thin
