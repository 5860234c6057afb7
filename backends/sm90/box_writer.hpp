/// @file
/// The way out for results that can be computed where the sums are.
#pragma once

#include <heddle/backends/common/cells.hpp>
#include <heddle/backends/common/patch.hpp>
#include <heddle/backends/common/stage_layouts.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/sm90/group_mma.hpp>

namespace heddle::backends::sm90 {

/// The size of a box of results: a warp's 16 rows, each of one line.
inline constexpr int box_bytes = 16 * line_bytes;

/// The output, as TMA sees it.
struct OutputMap {
  ptx::TensorMap map;  ///< The output and its boxes.
  bool valid;          ///< Whether TMA can address it at all.
};

/// Evaluates the expression in a warp's registers, and leaves the results in shared memory for TMA.
///
/// The warp goes on to its next tile while TMA writes. It has two or four boxes and uses them in
/// turn. What TMA cannot write, the warp copies out itself.
/// @ingroup sm90
template <class Mma, class E>
class BoxWriter {
  using T = typename E::Element;
  static constexpr int columns = line_bytes / sizeof(T);
  using Box = SwizzledLayout<T, true, 16, columns>;

 public:
  /// The writer of a warp that has @p bytes of shared memory at @p space.
  HEDDLE_DEVICE BoxWriter(const E& epilogue, const OutputMap& output, char* space, int bytes)
      : epilogue_(epilogue),
        output_(output),
        space_(space),
        boxes_(bytes < 4 * box_bytes ? 2 : 4) {}

  /// Writes the results at @p place of matrix @p batch, which is in a tile of @p width columns.
  template <int Width, int Words>
  HEDDLE_DEVICE void write(const Array<std::uint32_t, Words>& sums, Index batch, const Place& place,
                           int width) {
    HEDDLE_UNROLL
    for (int first = 0; first < Width; first += columns) {
      if (first >= place.columns || place.rows == 0) return;
      char* box = next_box();
      HEDDLE_UNROLL
      for (int column = first; column < least(first + columns, Width); column += 16)
        fill(box, sums, batch, place, column);
      // A box that reaches into the next tile would overwrite it.
      send(box, batch,
           {place.row, place.column + first, place.rows, least(place.columns - first, columns)},
           output_.valid && first + columns <= width);
    }
  }

  /// Waits until TMA has read all boxes. The block must not end before.
  HEDDLE_DEVICE static void finish() { ptx::wait_for_stores<0>(); }

 private:
  HEDDLE_DEVICE char* next_box() {
    if (boxes_ == 2) {
      ptx::wait_for_stores<1>();
    } else {
      ptx::wait_for_stores<3>();
    }
    ptx::sync_warp();
    return space_ + (used_++ & (boxes_ - 1)) * box_bytes;
  }

  // Evaluates 16 columns. A cell outside the output repeats one inside it, so that it reads nothing
  // else.
  template <int Words>
  HEDDLE_DEVICE void fill(char* box, const Array<std::uint32_t, Words>& sums, Index batch,
                          const Place& place, int first) const {
    const int lane = ptx::lane_index();
    const auto row = [&](int r) { return (lane >> 2) + r / 2 % 2 * 8; };
    const auto column = [&](int r) { return first + r / 4 * 8 + (lane & 3) * 2 + r % 2; };
    Cells<OnDevice, typename Mma::Sum, 8, 1> cells;
    cells.batch = batch;
    HEDDLE_UNROLL
    for (int r = 0; r < 8; ++r) {
      cells.row[r] = place.row + least(row(r), place.rows - 1);
      cells.column[r] = place.column + least(column(r), place.columns - 1);
      cells.sums[r][0] = Mma::pair(sums, first / 8 + r / 4, r / 2 % 2)[r % 2];
    }
    const auto values = epilogue_.tree.template evaluate<typename E::Value>(cells);
    HEDDLE_UNROLL
    for (int r = 0; r < 8; r += 2) {
      const Array<typename E::Value, 2> pair{values[r][0], values[r + 1][0]};
      ptx::store_shared(box + Box::offset(row(r), column(r) % columns), convert_each<T>(pair));
    }
  }

  HEDDLE_DEVICE void send(const char* box, Index batch, const Place& place, bool by_tma) const {
    ptx::publish_to_async_units();
    ptx::sync_warp();
    if (!by_tma) {
      copy_out(box, batch, place);
    } else if (ptx::elect_one()) {
      ptx::store_box(
          output_.map,
          {static_cast<int>(place.column), static_cast<int>(place.row), static_cast<int>(batch)},
          ptx::shared_address(box));
    }
    ptx::commit_stores();
  }

  // Neighbouring lanes store neighbouring elements, which coalesces at any alignment.
  HEDDLE_DEVICE void copy_out(const char* box, Index batch, const Place& place) const {
    const auto& out = epilogue_.out;
    HEDDLE_NO_UNROLL
    for (int j = ptx::lane_index(); j < place.columns; j += 32) {
      char* to = out.matrix(batch) + out.byte_offset(place.row, place.column + j);
      Array<T, 16> values;
      HEDDLE_UNROLL
      for (int i = 0; i < 16; ++i) values[i] = ptx::load_shared<T>(box + Box::offset(i, j));
      HEDDLE_UNROLL
      for (int i = 0; i < 16; ++i, to += bytes_of<T>(out.ld)) {
        if (i < place.rows) ptx::store_global(to, values[i]);
      }
    }
  }

  const E& epilogue_;
  const OutputMap& output_;
  char* space_;
  int boxes_;
  int used_ = 0;
};

}  // namespace heddle::backends::sm90
