/// @file
/// The second pass of split-K.
#pragma once

#include <heddle/backends/epilogue/epilogue.hpp>
#include <heddle/backends/epilogue/partial_sums.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends {

/// Adds the slices' partial sums in a fixed order, and evaluates the expression on the total.
///
/// A small output with many slices would leave the GPU idle, so `teams` threads share each run of
/// sums, each taking every `teams`-th slice.
/// @ingroup passes
template <class Sum, Epilogue E>
struct ReduceKernel {
  static constexpr int threads = 256;          ///< Threads in a block.
  static constexpr int blocks_per_sm = 2;      ///< Blocks that must fit the registers.
  static constexpr int shared_alignment = 16;  ///< What its shared memory must start on.
  static constexpr int width = 4;              ///< Sums in a run.
  using Run = Array<Sum, width>;               ///< One thread's sums.
  static constexpr int shared_bytes = threads * sizeof(Run);  ///< Shared memory for a block.

  E epilogue;            ///< What the totals go through.
  PartialSums partials;  ///< What is added.
  Extents size;          ///< The problem.
  int teams;             ///< Threads for each run: a power of two, at most 32.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const int per_block = threads / teams;
    const int team = ptx::thread_index() / per_block;
    const Index runs = partials.per_plane / width;
    for (Index first = Index{ptx::block_index()} * per_block; first < runs;
         first += Index{ptx::block_count()} * per_block) {
      const Index run = first + ptx::thread_index() % per_block;
      const Index line = run * width / partials.ld;
      const Index column = run * width - line * partials.ld;
      const bool wanted = run < runs && column < size.n;
      const Index batch = size.batch == 1 ? 0 : line / size.m;
      ptx::wait_for_earlier_kernels();  // After the divisions, which need not wait.
      ptx::let_next_kernel_start();
      Totals totals;
      HEDDLE_UNROLL
      for (int t = 0; t < Totals::size; ++t) {
        const Tap tap = E::Taps::at(t);
        totals[t] = backends::tapped<Run>(tap, column, [&](Index from) {
          const Index offset = tap.plane * partials.per_plane + line * partials.ld + from;
          return add_teams(wanted ? add_slices(team, offset) : Run{}, team, per_block);
        });
      }
      if (wanted && team == 0) write(totals, batch, line - batch * size.m, column);
    }
  }

 private:
  using Totals = Array<Run, E::Taps::count>;

  [[nodiscard]] HEDDLE_DEVICE Run add_slices(int team, Index offset) const {
    constexpr int in_flight = 128 / sizeof(Run);
    Run total{};
    HEDDLE_NO_UNROLL
    for (int first = team; first < partials.slices; first += in_flight * teams) {
      Array<Run, in_flight> loaded{};
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const int slice = first + i * teams;
        if (slice < partials.slices)
          loaded[i] = ptx::load_global<Run>(partials.at<Sum>(slice, 0, 0, offset));
      }
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) total = backends::add_each(total, loaded[i]);
    }
    return total;
  }

  [[nodiscard]] HEDDLE_DEVICE Run add_teams(Run total, int team, int per_block) const {
    if (teams == 1) return total;
    char* mine = ptx::shared_memory() + ptx::thread_index() * sizeof(Run);
    ptx::store_shared(mine, total);
    ptx::sync_block();
    constexpr int in_flight = 128 / sizeof(Run);
    HEDDLE_NO_UNROLL
    for (int first = 1; team == 0 && first < teams; first += in_flight) {
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const char* other = mine + sizeof(Run) * (first + i) * per_block;
        total = backends::add_each(total, first + i < teams ? ptx::load_shared<Run>(other) : Run{});
      }
    }
    ptx::sync_block();
    return total;
  }

  HEDDLE_DEVICE void write(const Totals& totals, Index batch, Index row, Index column) const {
    if (epilogue.aligned && column + width <= size.n) {
      using Cells = FragmentFor<E, Sum, 1, width>;
      epilogue.emit(
          Cells{batch, {row}, {column}, detail::bit_cast<decltype(Cells::sums)>(totals), {true}});
      return;
    }
    FragmentFor<E, Sum, width, 1> cells;
    cells.batch = batch;
    HEDDLE_UNROLL
    for (int i = 0; i < width; ++i) {
      cells.live[i] = column + i < size.n;
      cells.row[i] = row;
      cells.column[i] = cells.live[i] ? column + i : column;
      HEDDLE_UNROLL
      for (int t = 0; t < Totals::size; ++t)
        cells.sums[t][i][0] = cells.live[i] ? totals[t][i] : totals[t][0];
    }
    epilogue.emit(cells);
  }
};

}  // namespace heddle::backends
