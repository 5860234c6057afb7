/// @file
/// The way out of a box of results where TMA cannot take it.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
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

/// Has some @p Threads copy a box to the @p part of the Store @p out, 16 aligned bytes at a time.
/// @tparam Rows, Columns  the size of the box, in the output's rows and columns
/// @param chunk_at        gives the place in the box of a row and a column
template <class T, int Rows, int Columns, int Threads, class Out, class ChunkAt>
HEDDLE_DEVICE void copy_chunks(const Out& out, const Tile<int>& part, ChunkAt chunk_at) {
  constexpr int lanes = Columns / per_chunk<T>;  // For each row.
  constexpr int step = Threads / lanes;
  const auto thread = static_cast<unsigned>(ptx::thread_index()) % Threads;
  const auto top = static_cast<int>(thread / lanes);
  const auto j = static_cast<int>(thread % lanes) * per_chunk<T>;
  if (j >= part.columns) return;
  Array<Index, Rows / step> rows;
  HEDDLE_UNROLL
  for (int i = 0; i < rows.size; ++i) {
    const int own = top + i * step;
    rows[i] = own < part.rows ? out.template row_for<OnDevice>(part.batch, part.row + own) : -1;
  }
  char* to = out.matrix(part.batch) + bytes_of<T>(Index{part.column} + j);
  HEDDLE_UNROLL
  for (int i = 0; i < rows.size; ++i) {
    using Chunk = Array<std::uint32_t, 4>;
    if (rows[i] >= 0)
      ptx::store_global(to + bytes_of<T>(rows[i] * out.ld),
                        ptx::load_shared<Chunk>(chunk_at(top + i * step, j)));
  }
}

}  // namespace heddle::backends::pipeline
