/// @file
/// How a factor's panels reach Hopper's stages.
#pragma once

#include <heddle/backends/load/shifted_loader.hpp>
#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/pipeline/warpgroup_mma.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends::pipeline {

/// Has TMA copy a factor's panels, which costs the SM one instruction for each box.
/// Models PanelLoader.
/// @tparam Parts  2 if each matrix of high parts is followed by one of low parts
/// @ingroup pipeline
template <class T, bool AlongK, int Parts>
struct TmaLoader {
  using Source = View<T, PlainLines<AlongK>>;  ///< What it reads.
  static constexpr const char* name = "TMA";   ///< For `explain`.

  ptx::TensorMap map;  ///< The factor and its boxes.
  int rows;            ///< Rows in a panel.
  int matrix_step;     ///< The map's matrices for each of the batch: 0 if all share one.
  bool streams;        ///< Whether each panel is read only once.

  /// Prepares to load from @p view, which is @p mn x @p k.
  /// @param shares  the blocks of a cluster that load each panel together
  /// @param reads   how often each matrix of the batch is read
  cudaError_t prepare(const Source& view, Index mn, Index k, Index batch, int panel_rows,
                      int shares, Index reads) {
    streams = reads == 1 && (batch == 1 || view.batch_stride != 0);
    rows = panel_rows;
    matrix_step = view.batch_stride == 0 ? 0 : Parts;
    const Index lines = AlongK ? mn : k;
    const ptx::Axis matrices{(view.batch_stride == 0 ? 1 : batch) * Parts,
                             Parts == 1 ? view.batch_stride : lines * view.ld};
    // Reading ahead suits DRAM, but only burdens L2 in a long run of panels that are mostly there.
    const ptx::Boxes<3> boxes{view.data,
                              sizeof(T),
                              std::is_same_v<T, float>,
                              (AlongK ? rows : 64) / shares,
                              AlongK ? k : mn,
                              {{{lines, view.ld}, matrices}},
                              reads < 4 || bytes_of<T>(k) < 4096};
    return ptx::encode(map, boxes);
  }

  /// Starts to copy share number @p share of @p panel to the shared address @p to. One thread calls
  /// it, and the bytes arrive at @p barrier.
  /// @tparam Shared  whether two blocks want the panel. Each then loads half for both of @p blocks
  template <bool Shared>
  HEDDLE_DEVICE void load(std::uint32_t to, const Panel& panel, int share, std::uint16_t blocks,
                          std::uint32_t barrier) const {
    for_each_box(panel, Shared ? share : 0, [&](ptx::Corner corner, int line) {
      if constexpr (Shared) {
        ptx::tma_load_multicast(to + line * line_bytes, map, corner, barrier, blocks, streams);
      } else {
        ptx::tma_load(to + line * line_bytes, map, corner, barrier, streams);
      }
    });
  }

  /// Starts to fetch share number @p share of @p panel into L2.
  HEDDLE_DEVICE void prefetch(const Panel& panel, int share) const {
    for_each_box(panel, share,
                 [&](ptx::Corner corner, int /*line*/) { ptx::tma_prefetch(map, corner); });
  }

  /// Calls @p visit with the corner of each box in a @p share of @p panel, and its line in a stage.
  template <class Visit>
  HEDDLE_DEVICE void for_each_box(const Panel& panel, int share, Visit visit) const {
    const int skipped = share * (AlongK ? rows : 64) / 2;
    const auto k = static_cast<int>(panel.k);
    const int matrix = static_cast<int>(panel.batch) * matrix_step + panel.part;
    HEDDLE_NO_UNROLL
    for (int row = 0; row < (AlongK ? 1 : rows); row += 64) {
      const int mn = static_cast<int>(panel.first) + row;
      visit(AlongK ? ptx::Corner{k, mn + skipped, matrix} : ptx::Corner{mn, k + skipped, matrix},
            row + skipped);
    }
  }
};

/// Has a warpgroup copy a factor that TMA cannot address, into the layout that TMA would give it.
/// Models PanelLoader.
/// @tparam F     the Factor
/// @tparam Rows  rows in a panel
/// @tparam Held  the registers that each thread can spare for data on its way
/// @tparam Aligned  whether the factor is promised to be aligned
/// @ingroup pipeline
template <class F, bool AlongK, int Rows, int Held, bool Aligned>
struct GatherLoader {
  using T = typename F::Element;                        ///< The element type.
  using Source = View<T, typename F::Layout>;           ///< What it reads.
  static constexpr int depth = line_bytes / sizeof(T);  ///< The depth of a panel.
  /// How it reads. Floats go one by one, to be rounded.
  static constexpr Reading reading = reading_of<F, AlongK, (Aligned && sizeof(T) < 4)>;
  /// The loader of the shared main loop that does the work, as many parts at a time as fit. A
  /// thread holds a register for every 4 rows, or two if it shifts.
  using Inner =
      ThroughRegisters<F, SwizzledLayout<T, AlongK, Rows, depth>, warpgroup_threads, reading,
                       ceil_div((reading == Reading::shifted ? 2 : 1) * Rows / 4, Held),
                       std::is_same_v<T, float>>;
  static constexpr const char* name = Inner::name;  ///< For `explain`.

  Source view;   ///< The factor.
  Index extent;  ///< Its rows or columns.
  Index k;       ///< Its depth.

  /// Prepares to load from @p source, which is @p mn x @p length.
  cudaError_t prepare(const Source& source, Index mn, Index length, Index /*batch*/,
                      int /*panel_rows*/, int /*shares*/, Index /*reads*/) {
    *this = {source, mn, length};
    return cudaSuccess;
  }

  /// What copies this thread's share, from @p panel on. All threads of the warpgroup call it.
  [[nodiscard]] HEDDLE_DEVICE Inner at(const Panel& panel) const {
    Inner inner(view, panel.batch, panel.first, extent, k,
                ptx::thread_index() & (warpgroup_threads - 1));
    inner.move(0, panel.k);
    return inner;
  }
};

}  // namespace heddle::backends::pipeline
