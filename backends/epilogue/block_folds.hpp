/// @file
/// How the warps of a block bring their States of reductions together.
#pragma once

#include <heddle/backends/epilogue/partial_folds.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/geometry.hpp>

namespace heddle::backends {

/// The @p value of the warp's lane number @p lane, which may take several registers.
template <class T>
HEDDLE_DEVICE T from_lane(const T& value, int lane) {
  auto words = detail::bit_cast<Array<std::uint32_t, int{sizeof(T) / 4}>>(value);
  HEDDLE_UNROLL
  for (int i = 0; i < words.size; ++i) words[i] = ptx::shuffle(words[i], lane);
  return detail::bit_cast<T>(words);
}

/// The merger of the @p state of @p F in each of @p Lanes neighbouring lanes. All lanes call it.
/// @tparam Merged  how many neighbours have the same State already, which then counts once
template <class F, int Lanes, int Merged = 1>
HEDDLE_DEVICE typename F::State merge_lanes(typename F::State state) {
  HEDDLE_UNROLL
  for (int mask = Merged; mask < Lanes; mask *= 2)
    state = F::merge(state, backends::from_lane(state, ptx::lane_index() ^ mask));
  return state;
}

/// The States of one tile in shared memory: for each result, one for each warp that has a share of
/// it. Merging those in the block keeps the workspace small.
/// @ingroup epilogue
struct BlockFolds {
  char* data;      ///< Where they start.
  FoldBytes each;  ///< Their sizes.
  Shape tile;      ///< The block's tile.
  Shape warps;     ///< The warps down and across it. Along k, those that share each place.
  int down = 0;    ///< This warp's place.
  int across = 0;  ///< This warp's place.

  /// The table of @p axis.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr StateTable<int> along(Kind axis) const {
    const StateTable<int> rows{data, warps.n, tile.m};
    if (axis == Kind::per_row) return rows;
    const StateTable<int> columns{data + rows.size(each.per_row), warps.m, tile.n};
    if (axis == Kind::per_column) return columns;
    return {columns.data + columns.size(each.per_column), warps.m * warps.n, 1};
  }

  /// The size of all tables, for States of so many bytes @p each, when @p warps share @p tile.
  static constexpr int bytes(const FoldBytes& each, Shape tile, Shape warps) {
    return round_up(warps.n * tile.m, 4) * each.per_row +
           round_up(warps.m * tile.n, 4) * each.per_column +
           round_up(warps.m * warps.n, 4) * each.scalar;
  }

  /// The address of this warp's State of @p fold for row or column number @p line of the tile.
  template <class F>
  [[nodiscard]] HEDDLE_DEVICE char* own(const F& fold, int line) const {
    const int part = F::axis == Kind::per_row
                         ? across
                         : (F::axis == Kind::per_column ? down : down * warps.n + across);
    return along(F::axis).at(fold, part, line);
  }

  /// Merges @p state into that one.
  template <class F>
  HEDDLE_DEVICE void merge(const F& fold, int line, const typename F::State& state) const {
    char* place = own(fold, line);
    ptx::store_shared(place, F::merge(ptx::load_shared<typename F::State>(place), state));
  }

  /// Sets all States of @p fold to those of no cells. All the warps call it.
  template <class F>
  HEDDLE_DEVICE void clear(const F& fold) const {
    const StateTable<int> table = along(F::axis);
    HEDDLE_NO_UNROLL
    for (int i = ptx::thread_index(); i < table.parts * table.results; i += threads())
      ptx::store_shared(table.at(fold, 0, i), F::none());
  }

  /// Merges the warps' States of @p fold, in order, into those of @p part in the workspace.
  template <class F, class Int>
  HEDDLE_DEVICE void collect(const F& fold, const PartialFolds& to, const Tile<Int>& part) const {
    using State = typename F::State;
    if (part.rows == 0 || part.columns == 0) return;
    const StateTable<int> table = along(F::axis);
    const int lines =
        F::axis == Kind::per_row ? part.rows : (F::axis == Kind::per_column ? part.columns : 1);
    HEDDLE_NO_UNROLL
    for (int line = ptx::thread_index(); line < lines; line += threads()) {
      auto state = ptx::load_shared<State>(table.at(fold, 0, line));
      for (int warp = 1; warp < table.parts; ++warp)
        state = F::merge(state, ptx::load_shared<State>(table.at(fold, warp, line)));
      ptx::store_global(to.at(fold, part, line), state);
    }
  }

 private:
  [[nodiscard]] HEDDLE_DEVICE int threads() const { return 32 * warps.m * warps.n * warps.k; }
};

}  // namespace heddle::backends
