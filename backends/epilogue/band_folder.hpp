/// @file
/// Reductions over the sums in a StagingTile.
#pragma once

#include <heddle/backends/epilogue/block_folds.hpp>

namespace heddle::backends {

/// One warp's work on the reductions, for one band of its sums.
///
/// The sums are in shared memory, so each reduction can go through them in the direction that suits
/// it: a few lanes along each row, or a lane down each column.
/// @ingroup epilogue
template <Epilogue E, class Staging, class Int>
class BandFolder {
  using C = typename E::Value;
  static constexpr int at_once = 8;  // The values that a lane folds together.

 public:
  /// Prepares for the @p part of @p tile that is in @p staging.
  HEDDLE_DEVICE BandFolder(const Staging& staging, const BlockFolds& block, const Tile<Int>& tile,
                           const Tile<Int>& part)
      : staging_(staging),
        block_(block),
        part_(part),
        top_(static_cast<int>(part.row - tile.row)),
        left_(static_cast<int>(part.column - tile.column)) {}

  /// Merges the band into the warp's States. All its lanes call it.
  HEDDLE_DEVICE void run(const E& epilogue) const {
    constexpr int width = least(Staging::group, 4);
    nodes::for_each_fold(epilogue.totals(), [&]<class F>(const F& fold, const auto& argument) {
      if constexpr (F::axis == Kind::per_column) {
        down_columns(fold, argument);
      } else if (epilogue.aligned && part_.columns % width == 0) {
        along_rows<width>(fold, argument);
      } else {
        along_rows<1>(fold, argument);
      }
    });
  }

 private:
  // The values of the runs that start at (i, j) and at each step from there, as one list.
  template <class F, int Width, class Node>
  HEDDLE_DEVICE Array<C, at_once> values_at(const Node& argument, int i, int j, int step_i,
                                            int step_j) const {
    FragmentFor<E, typename Staging::Sum, at_once / Width, Width> cells;
    cells.batch = part_.batch;
    HEDDLE_UNROLL
    for (int r = 0; r < cells.runs; ++r) {
      cells.live[r] = i + r * step_i < part_.rows && j + r * step_j < part_.columns;
      const int row = cells.live[r] ? i + r * step_i : i;
      const int column = cells.live[r] ? j + r * step_j : j;
      cells.row[r] = part_.row + row;
      cells.column[r] = part_.column + column;
      staging_.template read<typename E::Taps>(cells, r, row, column);
    }
    return detail::bit_cast<Array<C, at_once>>(
        backends::without_dead_cells<F, C>(argument.template evaluate<C>(cells), cells));
  }

  template <int Width, class F, class Node>
  HEDDLE_DEVICE void along_rows(const F& fold, const Node& argument) const {
    constexpr int lanes = 32 / least(power_of_two_in(Staging::rows), 32);  // For each row.
    constexpr int step = lanes * Width;
    const int lane = staging_.thread;
    HEDDLE_NO_UNROLL
    for (int top = 0; top < part_.rows; top += 32 / lanes) {
      const int i = top + lane / lanes;
      auto state = F::none();
      HEDDLE_NO_UNROLL
      for (int j = lane % lanes * Width; i < part_.rows && j < part_.columns;
           j += lanes * at_once) {
        const int first = static_cast<int>(part_.column) + j;
        state = F::add(state, values_at<F, Width>(argument, i, j, 0, step),
                       [&](int v) { return first + v / Width * step + v % Width; });
      }
      constexpr bool whole = F::axis == Kind::scalar;
      state = backends::merge_lanes<F, (whole ? 32 : lanes)>(state);
      if (lane % (whole ? 32 : lanes) == 0 && i < part_.rows)
        block_.merge(fold, whole ? 0 : top_ + i, state);
    }
  }

  template <class F, class Node>
  HEDDLE_DEVICE void down_columns(const F& fold, const Node& argument) const {
    HEDDLE_NO_UNROLL
    for (int j = staging_.thread; j < part_.columns; j += 32) {
      auto state = F::none();
      HEDDLE_NO_UNROLL
      for (int i = 0; i < part_.rows; i += at_once) {
        const int first = static_cast<int>(part_.row) + i;
        state =
            F::add(state, values_at<F, 1>(argument, i, j, 1, 0), [&](int v) { return first + v; });
      }
      block_.merge(fold, left_ + j, state);
    }
  }

  const Staging& staging_;
  const BlockFolds& block_;
  const Tile<Int>& part_;
  int top_;  // Where the part starts in the tile.
  int left_;
};

}  // namespace heddle::backends
