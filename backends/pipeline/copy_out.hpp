/// @file
/// The way out of a box of results where TMA cannot take it.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends::pipeline {

/// Has a warp copy a @p box of 16 lines to the @p part of the Store @p out, at any alignment.
///
/// Neighbouring lanes store neighbouring elements, which coalesces.
template <class T, class Out>
HEDDLE_DEVICE void copy_elements(const Out& out, const Tile<int>& part, const char* box) {
  using Box = SwizzledLayout<T, true, 16, line_bytes / sizeof(T)>;
  char* to = out.matrix(part.batch) + out.byte_offset(HasIndex<Out> ? 0 : part.row, part.column);
  const Index stride = bytes_of<T>(out.ld);
  HEDDLE_NO_UNROLL
  for (int j = ptx::lane_index(); j < part.columns; j += 32) {
    Array<T, 16> values;
    HEDDLE_UNROLL
    for (int i = 0; i < 16; ++i)
      values[i] = ptx::load_shared<T>(box + Box::offset(i % 8, j) + i / 8 * 8 * line_bytes);
    char* place = to + bytes_of<T>(j);
    HEDDLE_UNROLL
    for (int i = 0; i < 16; ++i) {
      if constexpr (HasIndex<Out>) {
        const Index row =
            i < part.rows ? out.template row_for<OnDevice>(part.batch, part.row + i) : -1;
        if (row >= 0) ptx::store_global(place + row * stride, values[i]);
      } else {
        if (i < part.rows) ptx::store_global(place, values[i]);
        place += stride;
      }
    }
  }
}

/// Has some @p Threads copy the boxes of a tile to an output, 16 aligned bytes at a time.
/// @tparam Rows, Columns  the size of a box, in the output's rows and columns
/// @tparam Boxes          how many boxes lie below each other in the tile
/// @ingroup pipeline
template <class T, int Rows, int Columns, int Boxes, int Threads>
class ChunkCopier {
  static constexpr int lanes = Columns / per_chunk<T>;  // For each row.
  static constexpr int step = Threads / lanes;          // From one of a thread's rows to the next.
  static constexpr int per_warp = 32 / lanes;           // The rows that a warp takes at once.

 public:
  /// Starts on a @p tile of the Store @p out. If an index picks its rows, each lane starts to fetch
  /// a few of those that its warp will need.
  template <class Out>
  HEDDLE_DEVICE void begin([[maybe_unused]] const Out& out,
                           [[maybe_unused]] const Tile<int>& tile) {
    if constexpr (HasIndex<Out>) {
      HEDDLE_UNROLL
      for (int slot = 0; slot < picked_.size; ++slot) {
        const int nth = 32 * slot + ptx::lane_index();
        const int row = nth / per_warp * step + thread() / 32 * per_warp + nth % per_warp;
        picked_[slot] =
            row < tile.rows ? out.index.template at<OnDevice>(tile.batch, tile.row + row) : -1;
      }
    }
  }

  /// Copies the tile's box number @p down from the top, which holds its @p part.
  /// @param chunk_at  gives the place in the box of a row and a column
  template <class Out, class ChunkAt>
  HEDDLE_DEVICE void copy(const Out& out, const Tile<int>& part, int down, ChunkAt chunk_at) const {
    const int top = thread() / lanes;
    const int j = thread() % lanes * per_chunk<T>;
    char* to = out.matrix(part.batch) + bytes_of<T>(Index{part.column} + j);
    const Index pitch = bytes_of<T>(out.ld);
    HEDDLE_UNROLL
    for (int i = 0; i < Rows / step; ++i) {
      int row = top + i * step < part.rows ? part.row + top + i * step : -1;
      if constexpr (HasIndex<Out>) {
        const int nth = (down * (Rows / step) + i) * per_warp;
        row = ptx::shuffle(nth < 32 ? picked_[0] : picked_[picked_.size - 1],
                           nth % 32 + top % per_warp);
      }
      const auto chunk = ptx::load_shared<Array<std::uint32_t, 4>>(chunk_at(top + i * step, j));
      if (row >= 0 && j < part.columns) ptx::store_global(to + row * pitch, chunk);
    }
  }

 private:
  HEDDLE_DEVICE static int thread() { return ptx::thread_index() & (Threads - 1); }

  Array<int, ceil_div(Boxes* Rows / step * per_warp, 32)> picked_;
  static_assert(decltype(picked_)::size <= 2);
};

}  // namespace heddle::backends::pipeline
