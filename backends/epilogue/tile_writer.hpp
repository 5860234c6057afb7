/// @file
/// Takes a block's sums to wherever they go next: the output, or the workspace.
#pragma once

#include <heddle/backends/epilogue/band_folder.hpp>
#include <heddle/backends/epilogue/partial_sums.hpp>
#include <heddle/backends/epilogue/staging_tile.hpp>

namespace heddle::backends {

/// Takes sums from a StagingTile along rows. Every GPU kernel can end its tiles with this.
/// @ingroup epilogue
template <Epilogue E>
struct TileWriter {
  E epilogue;            ///< What complete sums go through.
  PartialSums partials;  ///< Where incomplete ones go.
  /// Where the States of reductions go.
  std::conditional_t<E::reduces, PartialFolds, Absent> folds;

  /// Has @p fill put each of @p bands parts of a tile into @p staging, and empties it each time.
  /// @param tile   the tile
  /// @param owner  the staging tile's number in its block
  /// @param fill   called with a band's number; stores its sums and returns their part of the tile
  /// @param last   whether the sums are the slice's last. If not, @p fill must return empty parts
  /// @param block  for reductions, where the warps' States meet
  /// @param sync   for reductions, waits for all the warps, which must then all call this
  template <class Staging, class Int, class Fill, class Sync>
  HEDDLE_DEVICE void run(const Staging& staging, const Tile<Int>& tile, int owner, int bands,
                         Fill fill, bool last, [[maybe_unused]] const BlockFolds& block,
                         [[maybe_unused]] Sync sync) const {
    if constexpr (E::reduces) {
      sync();
      nodes::for_each_fold(epilogue.totals(),
                           [&](const auto& fold, const auto&) { block.clear(fold); });
      sync();
    }
    const Index flag = Index{tile.number} * PartialSums::flags_per_tile + owner;
    // All threads wait: if one spun alone, the compiler would take the whole kernel for divergent.
    const bool takes_turns = partials.turns != nullptr && bands > 0 && last;
    if (takes_turns) ptx::wait_for_turn(partials.turns + flag, tile.slice);
    HEDDLE_NO_UNROLL
    for (int band = 0; band < bands; ++band) {
      const Tile<Int> part = fill(band);
      Staging::sync();
      if (Staging::layers > 1 || partials.slices > 1) {
        HEDDLE_NO_UNROLL
        for (int plane = 0; plane < Staging::planes; ++plane) merge(staging, part, plane);
        Staging::sync();
      }
      if constexpr (E::reduces) {
        // They come first, since they may read the old values of outputs.
        if (partials.completes(tile.slice) && part.columns > 0 && staging.thread < 32)
          BandFolder<E, Staging, Int>(staging, block, tile, part).run(epilogue);
        Staging::sync();
      }
      if constexpr (E::outputs > 0) {
        if (partials.completes(tile.slice) && part.columns > 0) write(staging, part);
      }
      Staging::sync();
    }
    if (takes_turns && staging.thread == 0) ptx::pass_turn(partials.turns + flag, tile.slice + 1);
    if constexpr (E::reduces) {
      sync();
      if (!last || !partials.completes(tile.slice)) return;
      nodes::for_each_fold(epilogue.totals(), [&](const auto& fold, const auto&) {
        block.collect(fold, folds, tile);
      });
    }
  }

 private:
  // Adds the layers and what earlier slices left, always in the same order. Complete sums go back
  // into the first layer, and others to the workspace.
  template <class Staging, class Int>
  HEDDLE_DEVICE void merge(const Staging& staging, const Tile<Int>& part, int plane) const {
    using Sum = typename Staging::Sum;
    using Run = Array<Sum, per_chunk<Sum>>;
    constexpr unsigned per_row = Staging::columns / Run::size;
    for (unsigned run = staging.thread; run < part.rows * per_row; run += Staging::threads) {
      const auto i = static_cast<int>(run / per_row);
      const auto j = static_cast<int>(run % per_row * Run::size);
      if (j >= part.columns) continue;
      const int row = plane * Staging::rows + i;
      auto sums = ptx::load_shared<Run>(staging.at(row, j));
      HEDDLE_UNROLL
      for (int layer = 1; layer < Staging::layers; ++layer) {
        sums = backends::add_each(sums, ptx::load_shared<Run>(staging.at(row, j, layer)));
      }
      char* saved =
          partials.template at<Sum>(part.slice, part.batch, part.row + i, part.column + j, plane);
      if (partials.turns != nullptr && part.slice > 0)
        sums = backends::add_each(ptx::load_global<Run>(saved), sums);
      if (partials.completes(part.slice)) {
        ptx::store_shared(staging.at(row, j), sums);
      } else {
        ptx::store_global(saved, sums);
      }
    }
  }

  // Each thread stores 16 bytes at a time where it can. At a ragged edge, or where anything is
  // misaligned, neighbouring threads store neighbouring elements, which still coalesces.
  template <class Staging, class Int>
  HEDDLE_DEVICE void write(const Staging& staging, const Tile<Int>& part) const {
    constexpr int width = least(least(per_chunk<typename E::Element>, Staging::group), 16);
    if (epilogue.aligned && part.columns % width == 0) {
      write_runs<width>(staging, part);
    } else {
      write_runs<1>(staging, part);
    }
  }

  // A thread goes down a column of runs, so that each address follows from the last by an addition.
  template <int Width, class Staging, class Int>
  HEDDLE_DEVICE void write_runs(const Staging& staging, const Tile<Int>& part) const {
    using Sum = typename Staging::Sum;
    constexpr unsigned lanes = lanes_for<Staging>(Staging::columns / Width);
    constexpr int step = Staging::threads / lanes;
    // Each run also takes registers for its place, and the sums of later bands still hold theirs.
    constexpr bool reads = E::Expression::matrices + E::Expression::vectors > 0;
    constexpr int in_flight = least(128 / int{sizeof(typename E::Value)} / Width, reads ? 4 : 8) /
                              most(E::Taps::count, E::outputs);
    constexpr int runs = most(least(Staging::rows / step, in_flight), 1);
    // The two halves of a byte must go to one thread.
    constexpr int together = E::Stores::packed && Width == 1 ? 2 : 1;
    const auto thread = static_cast<unsigned>(staging.thread);
    HEDDLE_NO_UNROLL
    for (unsigned turn = 0;; ++turn) {
      const auto j = static_cast<int>(
          ((turn / together * lanes + thread % lanes) * together + turn % together) * Width);
      if (j >= part.columns) return;
      HEDDLE_NO_UNROLL
      for (auto top = static_cast<int>(thread / lanes); top < part.rows; top += runs * step) {
        FragmentFor<E, Sum, runs, Width> cells;
        cells.batch = part.batch;
        HEDDLE_UNROLL
        for (int r = 0; r < runs; ++r) {
          cells.live[r] = top + r * step < part.rows;
          cells.row[r] = Index{part.row + top} + (cells.live[r] || !reads ? r * step : 0);
          cells.column[r] = part.column + j;
          const bool staged = Staging::rows % (runs * step) == 0 || cells.live[r];
          staging.template read<typename E::Taps>(cells, r, top + (staged ? r * step : 0), j);
        }
        epilogue.emit(cells);
      }
    }
  }

  // The threads that share a row of so many `runs`: a power of two that divides all of them.
  template <class Staging>
  HEDDLE_DEVICE static constexpr int lanes_for(int runs) {
    int lanes = power_of_two_in(Staging::threads);
    while (lanes / 2 >= runs) lanes /= 2;
    return lanes;
  }
};

}  // namespace heddle::backends
