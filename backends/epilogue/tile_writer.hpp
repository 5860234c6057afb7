/// @file
/// Takes a block's sums to wherever they go next: the output, or the workspace.
#pragma once

#include <heddle/backends/epilogue/epilogue.hpp>
#include <heddle/backends/epilogue/partial_sums.hpp>
#include <heddle/backends/epilogue/staging_tile.hpp>

namespace heddle::backends {

/// Empties patches. Every GPU backend ends its tiles with this.
/// @tparam E  the Epilogue
/// @ingroup epilogue
template <class E>
struct TileWriter {
  E epilogue;            ///< What complete sums go through.
  PartialSums partials;  ///< Where incomplete ones go.

  /// Has @p fill put each of @p bands parts of a tile into @p patch, and empties it each time.
  /// @param work   the tile
  /// @param owner  the patch's number in its block
  /// @param fill   called with a band's number; stores its sums and returns their Place
  template <class P, class Fill>
  HEDDLE_DEVICE void run(const P& patch, const Work& work, int owner, int bands, Fill fill) const {
    const Index flag = work.tile * PartialSums::flags_per_tile + owner;
    // All threads wait: if one spun alone, the compiler would take the whole kernel for divergent.
    const bool takes_turns = partials.turns != nullptr && bands > 0;
    if (takes_turns) ptx::wait_for_turn(partials.turns + flag, work.slice);
    HEDDLE_NO_UNROLL
    for (int band = 0; band < bands; ++band) {
      const Place place = fill(band);
      P::sync();
      if (P::layers > 1 || partials.slices > 1) {
        merge(patch, work, place);
        P::sync();
      }
      if (partials.completes(work.slice) && place.columns > 0) write(patch, work.batch, place);
      P::sync();
    }
    if (takes_turns && patch.thread == 0) ptx::pass_turn(partials.turns + flag, work.slice + 1);
  }

 private:
  // Adds the layers and what earlier slices left, always in the same order. Complete sums go back
  // into the first layer, and others to the workspace.
  template <class P>
  HEDDLE_DEVICE void merge(const P& patch, const Work& work, const Place& place) const {
    using Sum = typename P::Sum;
    using Run = Array<Sum, per_chunk<Sum>>;
    constexpr unsigned per_row = P::columns / Run::size;
    for (unsigned run = patch.thread; run < place.rows * per_row; run += P::threads) {
      const auto i = static_cast<int>(run / per_row);
      const auto j = static_cast<int>(run % per_row * Run::size);
      if (j >= place.columns) continue;
      auto sums = ptx::load_shared<Run>(patch.at(i, j));
      HEDDLE_UNROLL
      for (int layer = 1; layer < P::layers; ++layer) {
        sums = add_each(sums, ptx::load_shared<Run>(patch.at(i, j, layer)));
      }
      char* saved =
          partials.template at<Sum>(work.slice, work.batch, place.row + i, place.column + j);
      if (partials.turns != nullptr && work.slice > 0)
        sums = add_each(ptx::load_global<Run>(saved), sums);
      if (partials.completes(work.slice)) {
        ptx::store_shared(patch.at(i, j), sums);
      } else {
        ptx::store_global(saved, sums);
      }
    }
  }

  // Each thread stores 16 bytes at a time where it can. At a ragged edge, or where anything is
  // misaligned, neighbouring threads store neighbouring elements, which still coalesces.
  template <class P>
  HEDDLE_DEVICE void write(const P& patch, Index batch, const Place& place) const {
    constexpr int width = least(least(per_chunk<typename E::Element>, P::group), 16);
    // Each run also takes registers for its place, and the sums of later bands still hold theirs.
    constexpr int in_flight = least(128 / int{sizeof(typename E::Value)} / width, 4);
    constexpr int runs = most(least(P::rows * P::columns / width / P::threads, in_flight), 1);
    if (epilogue.aligned && place.columns % width == 0) {
      write_runs<runs, width>(patch, batch, place);
    } else {
      write_runs<4, 1>(patch, batch, place);
    }
  }

  template <int Runs, int Width, class P>
  HEDDLE_DEVICE void write_runs(const P& patch, Index batch, const Place& place) const {
    using Sum = typename P::Sum;
    constexpr unsigned per_row = P::columns / Width;
    // The two halves of a byte must go to one thread.
    constexpr int together = Packed<typename E::Element> && Width == 1 ? 2 : 1;
    HEDDLE_NO_UNROLL
    for (unsigned first = 0; first < place.rows * per_row; first += Runs * P::threads) {
      OutputFragment<OnDevice, Sum, Runs, Width> cells;
      Array<bool, Runs> wanted;
      cells.batch = batch;
      HEDDLE_UNROLL
      for (int r = 0; r < Runs; ++r) {
        const unsigned run =
            first + (r / together * P::threads + patch.thread) * together + r % together;
        auto i = static_cast<int>(run / per_row);
        auto j = static_cast<int>(run % per_row * Width);
        wanted[r] = i < place.rows && j < place.columns;
        // A run outside the output repeats one inside it, so that its loads need no branch.
        i = least(i, place.rows - 1);
        j = j < place.columns ? j : 0;
        cells.row[r] = place.row + i;
        cells.column[r] = place.column + j;
        cells.sums[r] = ptx::load_shared<Array<Sum, Width>>(patch.at(i, j));
      }
      epilogue.write(cells, wanted);
    }
  }
};

}  // namespace heddle::backends
