/// @file
/// Reductions over the sums in wgmma's registers.
#pragma once

#include <heddle/backends/pipeline/lane_cells.hpp>
#include <heddle/backends/ptx/tma.hpp>

namespace heddle::backends::pipeline {

/// One warp's work on the reductions, for its 16 rows of a tile.
///
/// A row lies in four lanes, so its State goes straight to the workspace. A column is spread over
/// eight lanes of every warp, and the warps' States meet in shared memory.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup pipeline
template <class P, class E, class Words>
class RegisterFolder {
  using C = typename E::Value;
  using Cells = LaneCells<P, E>;
  static constexpr int width = 8 * Cells::blocks;  // The columns that are evaluated together.
  static constexpr int own = 2 * Cells::blocks;    // Those of them that a lane has.

 public:
  /// Prepares for the warp's @p part of a tile, which has the @p sums.
  HEDDLE_DEVICE RegisterFolder(const Words& sums, const Tile<int>& part,
                               const typename Cells::Vectors& vectors)
      : sums_(sums), part_(part), vectors_(vectors) {}

  /// Leaves the States of @p tile in @p to.
  /// @param block  borrows the boxes of results
  /// @param sync   waits for all warps that share the tile
  template <class Sync>
  HEDDLE_DEVICE void run(const E& epilogue, const PartialFolds& to, const Tile<int>& tile,
                         const BlockFolds& block, Sync sync) const {
    constexpr bool together = E::Totals::template has<Kind::per_column, Kind::scalar>;
    if constexpr (together) {
      ptx::tma_store_wait_read<0>();
      sync();
    }
    nodes::for_each_fold(epilogue.totals(), [&]<class F>(const F& fold, const auto& argument) {
      if constexpr (F::axis == Kind::per_row) {
        const auto states = along_rows<F>(argument);
        // Of the four lanes, the first stores the upper row's State and the third the lower's.
        const int r = ptx::lane_index() & 3;
        if (r % 2 == 0 && Cells::row_of(r) < part_.rows && part_.columns > 0)
          ptx::store_global(to.at(fold, part_, Cells::row_of(r)), r == 0 ? states[0] : states[1]);
      } else if constexpr (F::axis == Kind::per_column) {
        down_columns(fold, argument, block);
      } else {
        const auto states = along_rows<F>(argument);
        auto all = F::merge(Cells::row_of(0) < part_.rows ? states[0] : F::none(),
                            Cells::row_of(2) < part_.rows ? states[1] : F::none());
        all = backends::merge_lanes<F, 32, 4>(all);
        if (ptx::lane_index() == 0) ptx::store_shared(block.own(fold, 0), all);
      }
    });
    if constexpr (together) {
      sync();
      nodes::for_each_fold(epilogue.totals(), [&]<class F>(const F& fold, const auto&) {
        if constexpr (F::axis != Kind::per_row) block.collect(fold, to, tile);
      });
      sync();
    }
  }

 private:
  template <class Node>
  [[nodiscard]] HEDDLE_DEVICE Cells cells(int group) const {
    return {sums_, group * Cells::blocks, part_, vectors_, Node::matrices > 0};
  }

  // Calls `visit` with each group of cells that has any in the part, and with their values.
  //
  // One warp seldom has another to hide its latencies. So where a long stretch is `whole`, which
  // says whether all that matters is live up to a column, its groups overlap with no branch
  // between.
  template <class F, class Node, class Whole, class Visit>
  HEDDLE_DEVICE void for_each_group(const Node& argument, Whole whole, Visit visit) const {
    constexpr int groups = P::tile_n / width;
    constexpr int stretch = least(128 / width, groups);
    detail::repeat<ceil_div(groups, stretch)>([&](int number) {
      const int first = number * stretch;
      const int count = least(groups - first, stretch);
      if (whole((first + count) * width)) [[likely]] {
        detail::repeat<stretch>([&](int i) {
          if (i >= count) return;
          const Cells at = cells<Node>(first + i);
          visit(at, argument.template evaluate<C>(at));
        });
      } else {
        detail::repeat<stretch>([&](int i) {
          if (i >= count || (first + i) * width >= part_.columns) return;
          const Cells at = cells<Node>(first + i);
          visit(at, backends::without_dead_cells<F, C>(argument.template evaluate<C>(at), at));
        });
      }
    });
  }

  // The States of the lane's upper and lower row.
  template <class F, class Node>
  [[nodiscard]] HEDDLE_DEVICE Array<typename F::State, 2> along_rows(const Node& argument) const {
    Array<typename F::State, 2> states{F::none(), F::none()};
    if (part_.rows == 0) return states;
    // Calls `take` with the lane's values in each group and row, and with the group's first column.
    const auto for_each_list = [&](auto take) {
      const auto whole = [&](int end) { return end <= part_.columns; };
      for_each_group<F>(argument, whole, [&](const Cells& at, const Values<C, Cells>& values) {
        HEDDLE_UNROLL
        for (int half = 0; half < 2; ++half) {
          Array<C, own> row;
          HEDDLE_UNROLL
          for (int v = 0; v < own; ++v) row[v] = values[run_of(v, half)][0];
          take(half, row, 8 * at.first);
        }
      });
    };
    const auto add = [&](int half, const Array<C, own>& row, int left) {
      const int first = part_.column + left + (ptx::lane_index() & 3) * 2;
      states[half] = F::add(states[half], row, [&](int v) { return first + v / 2 * 8 + v % 2; });
    };
    if constexpr (requires { typename F::template BestList<own>; }) {
      Array<C, own> neutral;
      detail::repeat<own>([&](int v) { neutral[v] = F::neutral(); });
      Array<typename F::template BestList<own>, 2> best{{{neutral, 0}, {neutral, 0}}};
      for_each_list([&](int half, const auto& row, int left) { best[half].offer(row, left); });
      detail::repeat<2>([&](int half) { add(half, best[half].values, best[half].first); });
    } else {
      for_each_list(add);
    }
    return {backends::merge_lanes<F, 4>(states[0]), backends::merge_lanes<F, 4>(states[1])};
  }

  template <class F, class Node>
  HEDDLE_DEVICE void down_columns(const F& fold, const Node& argument,
                                  const BlockFolds& block) const {
    const int lane = ptx::lane_index();
    if (part_.rows == 0) {
      for (int j = lane; j < part_.columns; j += 32)
        ptx::store_shared(block.own(fold, j), F::none());
      return;
    }
    const auto whole = [&](int end) { return end <= part_.columns && part_.rows == P::Mma::m; };
    for_each_group<F>(argument, whole, [&](const Cells& at, const Values<C, Cells>& values) {
      Array<typename F::State, own> states;
      HEDDLE_UNROLL
      for (int v = 0; v < own; ++v) {
        states[v] = F::add(F::none(), Array<C, 2>{values[run_of(v, 0)][0], values[run_of(v, 1)][0]},
                           [&](int half) { return part_.row + Cells::row_of(2 * half); });
      }
      // Pairs of lanes trade halves of their columns, until each lane has all of one column.
      int kept = 0;
      HEDDLE_UNROLL
      for (int step = 0; step < 3; ++step) {
        const int bit = 16 >> step;
        const int half = own / 2 >> step;
        const bool upper = (lane & bit) != 0;
        HEDDLE_UNROLL
        for (int v = 0; v < most(half, 1); ++v) {
          const auto given = upper ? states[v] : states[v + half];
          states[v] = F::merge(upper ? states[v + half] : states[v],
                               backends::from_lane(given, lane ^ bit));
        }
        kept += upper ? half : 0;
      }
      const int column = at.column_of(run_of(kept, 0));
      if (column < part_.columns && (own == 8 || (lane & 4) == 0))
        ptx::store_shared(block.own(fold, column), states[0]);
    });
  }

  // The run of the lane's column number `v` in a group, in its upper (0) or lower (1) row.
  HEDDLE_DEVICE static int run_of(int v, int half) { return v / 2 * 4 + half * 2 + v % 2; }

  const Words& sums_;
  const Tile<int>& part_;
  const typename Cells::Vectors& vectors_;
};

}  // namespace heddle::backends::pipeline
