/// @file
/// Where the sums of one team of the thin kernel meet.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/thin/spread.hpp>

namespace heddle::backends::thin {

/// The shared memory that all of a block's sums take.
template <class Sum>
inline constexpr int sums_bytes =
    block_threads * side_for(sizeof(Sum)) * side_for(sizeof(Sum)) * sizeof(Sum);

/// A team's part of shared memory: a layer of the tile, by rows, for each of its threads along k.
/// @ingroup thin
template <class Sum>
class TeamSums {
 public:
  /// Those of the team of @p seat, in a block that has the @p spread and takes the @p tile.
  HEDDLE_DEVICE TeamSums(const Spread& spread, Seat seat, Shape tile)
      : team_(spread.team),
        seat_(seat),
        tile_(tile),
        cells_(tile.m * tile.n),
        first_(seat.matrix * cells_ * tile.k),
        threads_(spread.team.m * spread.team.n * spread.team.k),
        thread_(ptx::thread_index() - seat.matrix * threads_) {}

  /// Stores those of this thread's @p sums that are in the tile in its layer, or @p adds them.
  template <int Side>
  HEDDLE_DEVICE void put(const Array<Array<Sum, Side>, Side>& sums, bool adds) const {
    HEDDLE_UNROLL
    for (int i = 0; i < Side * Side; ++i) {
      const int row = seat_.row + i / Side * team_.m;
      const int column = seat_.column + i % Side * team_.n;
      if (row >= tile_.m || column >= tile_.n) continue;
      const int cell = seat_.layer * cells_ + row * tile_.n + column;
      const Sum sum = sums[i / Side][i % Side];
      ptx::store_shared(at(cell), adds ? detail::add(get(cell), sum) : sum);
    }
  }

  /// Adds all layers into the first, eight at a time and always in the same order. The whole block
  /// calls it, and only teams that are @p working have sums.
  HEDDLE_DEVICE void fold(bool working) const {
    constexpr int at_once = 8;
    HEDDLE_NO_UNROLL
    for (int layers = tile_.k; layers > 1; layers = ceil_div(layers, at_once)) {
      const int kept = ceil_div(layers, at_once) * cells_;
      ptx::sync_block();
      HEDDLE_NO_UNROLL
      for (int cell = thread_; working && cell < kept; cell += threads_) {
        Sum total = get(cell);
        HEDDLE_UNROLL
        for (int i = 1; i < at_once; ++i)
          total = detail::add(total, i < layers ? get(cell + i * kept) : Sum{});
        ptx::store_shared(at(cell), total);
      }
    }
    ptx::sync_block();
  }

  /// Takes the first layer, which holds the sums of @p tile, to where @p writer would.
  template <class E>
  HEDDLE_DEVICE void write(const TileWriter<E>& writer, const Tile<int>& tile) const {
    constexpr int runs = 4;
    const auto columns = static_cast<unsigned>(tile.columns);
    const unsigned count = tile.rows * columns;
    HEDDLE_NO_UNROLL
    for (unsigned first = thread_; first < count; first += runs * threads_) {
      OutputFragment<OnDevice, Sum, runs, 1> cells;
      cells.batch = tile.batch;
      HEDDLE_UNROLL
      for (int r = 0; r < runs; ++r) {
        cells.live[r] = first + r * threads_ < count;
        const unsigned cell = cells.live[r] ? first + r * threads_ : first;
        cells.row[r] = tile.row + cell / columns;
        cells.column[r] = tile.column + cell % columns;
        cells.sums[0][r][0] = get(static_cast<int>(cell / columns * tile_.n + cell % columns));
      }
      if (writer.partials.slices == 1) {
        writer.epilogue.emit(cells);
        continue;
      }
      HEDDLE_UNROLL
      for (int r = 0; r < runs; ++r) {
        if (!cells.live[r]) continue;
        ptx::store_global(
            writer.partials.template at<Sum>(tile.slice, tile.batch, cells.row[r], cells.column[r]),
            cells.sums[0][r][0]);
      }
    }
  }

 private:
  // Neighbouring lanes may be any power of two apart, so a cell's higher bits choose its bank too.
  [[nodiscard]] HEDDLE_DEVICE char* at(int cell) const {
    const int place = first_ + cell;
    return ptx::shared_memory() + bytes_of<Sum>(place ^ (place >> 5 & 31));
  }
  [[nodiscard]] HEDDLE_DEVICE Sum get(int cell) const { return ptx::load_shared<Sum>(at(cell)); }

  Shape team_;
  Seat seat_;
  Shape tile_;
  int cells_;  // In a layer.
  int first_;  // The team's first among the block's.
  int threads_;
  int thread_;
};

}  // namespace heddle::backends::thin
