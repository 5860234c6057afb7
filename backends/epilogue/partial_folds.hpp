/// @file
/// The States of reductions, from the tiles that make them to the pass that merges them.
#pragma once

#include <heddle/backends/epilogue/epilogue.hpp>
#include <heddle/backends/tile/groups.hpp>
#include <heddle/backends/tile/tile.hpp>

namespace heddle::backends {

/// The kinds of output that a reduction can have, in the order in which they are written. Scalars
/// come last, since the others may read their old values.
inline constexpr Kind axes[] = {Kind::per_row, Kind::per_column, Kind::scalar};

/// The size of one State of each of a description's reductions.
/// @ingroup epilogue
struct FoldBytes {
  int per_row = 0;     ///< Of those that give a result for each row.
  int per_column = 0;  ///< Of those for each column.
  int scalar = 0;      ///< Of those for the whole matrix.

  /// Those of @p axis.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr int of(Kind axis) const {
    return axis == Kind::per_row ? per_row : (axis == Kind::per_column ? per_column : scalar);
  }
  /// Whether there are any.
  [[nodiscard]] constexpr bool any() const { return per_row + per_column + scalar > 0; }
  /// Whether all are the same.
  friend bool operator==(const FoldBytes&, const FoldBytes&) = default;
};

/// The States of the reductions along one axis: for each reduction, a table of `parts` x `results`.
///
/// It is in the workspace with a part for each tile, or in shared memory with one for each warp.
/// @tparam Int  holds its size
/// @ingroup epilogue
template <class Int>
struct StateTable {
  char* data;   ///< Where it starts.
  Int parts;    ///< The States of each result.
  Int results;  ///< The results: of all matrices of the batch, or of one tile.

  /// Its size, if a State of each reduction takes @p bytes. Each one's table starts on 16 bytes.
  [[nodiscard]] HEDDLE_HOST_DEVICE constexpr Int size(int bytes) const {
    return round_up(parts * results, 4) * bytes;
  }
  /// The address of a State of the nodes::Fold @p fold.
  template <class F>
  [[nodiscard]] HEDDLE_HOST_DEVICE char* at(const F& fold, Int part, Int result) const {
    return data + size(fold.offset) + bytes_of<typename F::State>(part * results + result);
  }
};

/// One result of the reductions along an axis, and where its States are in their StateTable.
/// @ingroup epilogue
struct TotalPlace {
  Index batch;   ///< Its matrix.
  Index line;    ///< Its row or column.
  Index result;  ///< Its number in the table.
  Index first;   ///< Its first part there.
  Index parts;   ///< How many it has.
  bool exists;   ///< False for a row past the last group.
};

/// The workspace's StateTable for each axis.
///
/// Row groups share the tables: they lie end to end in the results for rows, and in the parts of
/// the others. A group starts a new row of tiles, so its parts are moved on by its number.
/// @ingroup epilogue
struct PartialFolds {
  Array<StateTable<Index>, 3> tables;  ///< In the order of `axes`.
  Extents size;                        ///< The problem.
  Index tile_m;                        ///< Rows of a tile.
  Index tile_n;                        ///< Its columns.
  bool grouped;                        ///< Whether there are row groups.
  GroupEnds ends{};                    ///< Where they end.
  Index bytes = 0;                     ///< The size of all tables.

  /// The tables at @p data, for a problem of @p size in tiles of @p tile_m x @p tile_n.
  [[gnu::noinline]] static PartialFolds of(char* data, const FoldBytes& each, const Extents& size,
                                           Index tile_m, Index tile_n, Grouping groups) {
    const bool grouped = groups == Grouping::rows;
    const Index matrices = grouped ? 1 : size.batch;
    const Index down =
        grouped && size.m > 0 ? size.m / tile_m + size.batch : ceil_div(size.m, tile_m);
    const Index across = ceil_div(size.n, tile_n);
    PartialFolds folds{{{{data, across, matrices * size.m},
                         {data, down, matrices * size.n},
                         {data, down * across, matrices}}},
                       size,
                       tile_m,
                       tile_n,
                       grouped};
    for (int i = 0; i < 3; ++i) {
      StateTable<Index>& table = folds.tables[i];
      if (data != nullptr) table.data += folds.bytes;
      folds.bytes += capped_product({table.size(1), each.of(axes[i])});
    }
    return folds;
  }

  /// The table of @p axis.
  [[nodiscard]] HEDDLE_HOST_DEVICE const StateTable<Index>& along(Kind axis) const {
    return tables[static_cast<int>(axis) - 1];
  }

  /// Where the State of @p fold goes for row or column number @p line of @p tile.
  template <class F, class Int>
  [[nodiscard]] HEDDLE_HOST_DEVICE char* at(const F& fold, const Tile<Int>& tile, int line) const {
    const Index down = tile.row / static_cast<Int>(tile_m) + (grouped ? tile.batch : 0);
    const Int across = tile.column / static_cast<Int>(tile_n);
    const Index matrix = grouped ? 0 : tile.batch;
    const StateTable<Index>& table = along(F::axis);
    if (F::axis == Kind::per_row) return table.at(fold, across, matrix * size.m + tile.row + line);
    if (F::axis == Kind::per_column)
      return table.at(fold, down, matrix * size.n + tile.column + line);
    return table.at(fold, down * along(Kind::per_row).parts + across, matrix);
  }

  /// How many results there are along @p axis.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index totals(Kind axis) const {
    return along(axis).results * (grouped && axis != Kind::per_row ? size.batch : 1);
  }

  /// Number @p number of those. With groups, that reads their ends.
  template <class Side>
  [[nodiscard]] HEDDLE_HOST_DEVICE TotalPlace total(Kind axis, Index number) const {
    const Index each = axis == Kind::per_row ? size.m : (axis == Kind::per_column ? size.n : 1);
    const Index batch = number < each ? 0 : number / each;
    const Index line = number - batch * each;
    if (!grouped) return {batch, line, number, 0, along(axis).parts, true};
    Group group;
    while (group.number < size.batch - 1 &&
           (axis == Kind::per_row ? group.end <= line : group.number < batch))
      group = ends.after<Side>(group);
    if (axis == Kind::per_row) {
      const bool exists = line < group.end;
      return {group.number, line, line, 0, exists ? along(axis).parts : 0, exists};
    }
    const Index across = axis == Kind::scalar ? along(Kind::per_row).parts : 1;
    return {batch,
            line,
            line,
            (group.begin / tile_m + batch) * across,
            ceil_div(Index{group.length()}, tile_m) * across,
            true};
  }
};

/// The one cell at which a vector or scalar output is evaluated.
/// @tparam Merge  gives the State of all parts of a nodes::Fold
/// @ingroup epilogue
template <class Side, class Merge>
struct TotalCell : OutputFragment<Side, int, 1, 1> {
  Merge total;  ///< Gives the State of a Fold at this cell.

  /// The cell at @p place along @p axis, which is written if it is @p wanted.
  HEDDLE_HOST_DEVICE TotalCell(const TotalPlace& place, Kind axis, bool wanted, Merge merge)
      : OutputFragment<Side, int, 1, 1>{}, total(merge) {
    this->batch = place.batch;
    (axis == Kind::per_row ? this->row : this->column)[0] = place.line;
    this->live[0] = wanted && place.exists;
  }
};

/// The @p values at @p at, with the neutral value of @p F in the runs that are not live.
template <class F, class C, class At>
HEDDLE_HOST_DEVICE Values<C, At> without_dead_cells(const Values<C, At>& values, const At& at) {
  return nodes::tabulate<C, At>(
      [&](int r, int i) { return at.live[r] ? values[r][i] : F::neutral(); });
}

}  // namespace heddle::backends
