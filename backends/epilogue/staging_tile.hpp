/// @file
/// The piece of shared memory through which sums leave the accumulators.
#pragma once

#include <heddle/backends/epilogue/output_fragment.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends {

/// @p Rows x @p Columns sums, by rows.
///
/// Each instruction scatters its sums over the lanes in its own way, and WMMA's is secret. Written
/// here and read back along rows, they all look alike, and the output's stores coalesce.
/// @tparam Group   the columns of one accumulator. Each group starts on 32 bytes, as WMMA requires
/// @tparam Layers  how many warps hold parts of the same sums (sliced-K), each in its own layer
/// @tparam Planes  the accumulators. In each layer, the rows of a second follow those of the first
/// @ingroup epilogue
template <class SumType, int Rows, int Columns, int Group, int Layers = 1, int Planes = 1>
struct StagingTile {
  using Sum = SumType;                         ///< The sums' type.
  static constexpr int rows = Rows;            ///< Rows.
  static constexpr int columns = Columns;      ///< Columns.
  static constexpr int group = Group;          ///< Columns that are contiguous.
  static constexpr int layers = Layers;        ///< Layers.
  static constexpr int planes = Planes;        ///< Accumulators.
  static constexpr int threads = 32 * Layers;  ///< The threads that work on it together.
  /// Bytes from group to group.
  static constexpr int pitch = round_up(Group * int{sizeof(Sum)}, 32);
  /// Bytes from row to row. The padding spreads the rows of an accumulator over the banks.
  static constexpr int stride = Columns / Group * pitch + 32;
  /// The size of all layers.
  static constexpr int bytes = Layers * Planes * Rows * stride;

  char* data;  ///< Where it starts.
  int thread;  ///< This thread's number among those that work on it.

  /// The address of (@p i, @p j) in @p layer.
  [[nodiscard]] HEDDLE_DEVICE char* at(int i, int j, int layer = 0) const {
    const auto column = static_cast<unsigned>(j);
    return data + (layer * Planes * Rows + i) * stride + column / Group * pitch +
           column % Group * sizeof(Sum);
  }

  /// Sets run number @p r of @p cells to the sums that the @p Taps want at (@p i, @p j).
  template <class Taps, class At>
  HEDDLE_DEVICE void read(At& cells, int r, int i, int j) const {
    using Run = Array<Sum, At::width>;
    HEDDLE_UNROLL
    for (int t = 0; t < Taps::count; ++t) {
      const Tap tap = Taps::at(t);
      cells.sums[t][r] = backends::tapped<Run>(tap, j, [&](int column) {
        return ptx::load_shared<Run>(at(tap.plane * Rows + i, column));
      });
    }
  }

  /// Waits for the threads that work on it. With layers, all the block's warps must do so together.
  HEDDLE_DEVICE static void sync() {
    if constexpr (Layers == 1) {
      ptx::sync_warp();
    } else {
      ptx::sync_block();
    }
  }
};

}  // namespace heddle::backends
