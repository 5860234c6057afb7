/// @file
/// How TMA brings a factor's panels into Hopper's stages.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/ptx/tma.hpp>

namespace heddle::backends::pipeline {

/// Has TMA copy a factor's panels, which costs the SM one instruction for each box. Models
/// PanelLoader.
///
/// A panel whose lines run along k is one box, and any other a row of squares of 64 x 64. Where two
/// blocks want the same panel, each loads half of the lines of every box, and multicasts them.
///
/// TMA fills lines past a matrix's edge with zeros, but takes several times as long over them as
/// over real ones. Where the lines are rows of the factor, that would slow every k-tile. So a box
/// that lies outside is left out, and one that would hang over comes from a second tensor map, with
/// fewer lines. What then stays in the stage reaches only sums that are never stored.
///
/// The host cannot see the pointers in a table. So for those the map shows a matrix at every 16
/// bytes of the address space, and two coordinates spell the pointer out. The map starts at the
/// table itself, and its addresses wrap round to those below. It cannot start at zero: for a line
/// outside the matrix, TMA touches the map's start.
///
/// The host cannot see where groups end either. A group of rows is read in boxes of 64 lines, as
/// many as it needs. Past a group of k there must be zeros, so that map shows a tensor of 64 lines
/// at every k. A short last panel starts above the first of those, where TMA gives zeros.
/// @tparam Parts   2 if each matrix of high parts is followed by one of low parts
/// @tparam Groups  what groups share out of this factor
/// @tparam Line    the bytes in a line of a panel
/// @ingroup pipeline
template <class T, bool AlongK, int Parts, Grouping Groups = Grouping::none, int Line = line_bytes>
struct TmaLoader {
  using Source = View<T, PlainLines<AlongK>>;  ///< What it reads.
  static constexpr const char* name = "TMA";   ///< For `explain`.
  /// The depth of a panel, as TMA counts it. It knows nothing smaller than a byte.
  static constexpr int depth = Line / sizeof(T);
  static constexpr int square = 64;  ///< The side of a box whose lines do not run along k.
  /// Whether its lines are rows that groups share out.
  static constexpr bool stacked = AlongK && Groups == Grouping::rows;
  /// Whether they are the k that groups share out.
  static constexpr bool clipped = !AlongK && Groups == Grouping::depth;
  /// The bits of an address that the first of those two coordinates spells.
  static constexpr int low_bits = 34;

  ptx::TensorMap map;   ///< The factor and its boxes.
  ptx::TensorMap edge;  ///< The same with shorter boxes, if there are `edge_lines`.
  Source view;          ///< The factor.
  int extent;           ///< Its rows: m or n.
  int box_rows;         ///< The lines in a box of all the blocks that share it.
  int lines;            ///< The lines in a box.
  int edge_lines;       ///< Those in the box at the edge, or 0 if it is whole.
  int matrix_step;      ///< The map's matrices for each of the batch: 0 if all share one.
  bool streams;         ///< Whether each panel is read only once.

  /// One block's share of a panel.
  struct Boxes {
    const ptx::TensorMap* shape;  ///< The map that has them.
    ptx::Corner corner;           ///< Where the first starts.
    int skipped;                  ///< The lines of each that come before the share.
    int count;                    ///< How many lie side by side.
    int bytes;                    ///< What all shares together bring.
    int k_end = 0;                ///< Where a group of k ends.
  };

  /// Prepares to load from @p source.
  cudaError_t prepare(const Source& source, const FactorTiling& tiling) {
    view = source;
    extent = static_cast<int>(tiling.extent);
    box_rows = AlongK ? (stacked ? least(tiling.rows, square) : tiling.rows) : square;
    lines = box_rows / tiling.shares;
    edge_lines = AlongK && !stacked ? static_cast<int>(tiling.last) % lines : 0;
    matrix_step = view.batch_stride == 0 ? 0 : Parts;
    streams = tiling.reads == 1 && (tiling.batch == 1 || view.batch_stride != 0 || view.table);
    const Index real_lines = AlongK ? tiling.extent : tiling.k;
    const Index ld = counted(view.ld);
    const ptx::Axis matrices{(view.batch_stride == 0 ? 1 : tiling.batch) * Parts,
                             Parts == 1 ? counted(view.batch_stride) : real_lines * ld};
    // Reading ahead suits DRAM, but only burdens L2 in a long run of panels that are mostly there.
    ptx::Boxes<4> boxes{view.data,
                        sizeof(T),
                        std::is_same_v<T, float>,
                        lines,
                        counted(AlongK ? tiling.k : tiling.extent),
                        {{{real_lines, ld}, matrices, {1, 0}}},
                        tiling.reads < 4 || bytes_of<T>(tiling.k) < 4096,
                        Line};
    if (clipped) boxes.axes = {{{depth, ld}, {tiling.k, ld}, {1, 0}}};
    if (view.table) {
      boxes.data = origin();
      boxes.axes[1] = {(Index{1} << low_bits) / 16, counted(per_chunk<T>)};
      boxes.axes[2] = {Index{1} << (64 - low_bits), (Index{1} << low_bits) / Index{sizeof(T)}};
    }
    const cudaError_t error = ptx::encode(map, boxes);
    boxes.box_lines = edge_lines;
    return error == cudaSuccess && edge_lines > 0 ? ptx::encode(edge, boxes) : error;
  }

  /// So many @p elements, as TMA counts them.
  HEDDLE_HOST_DEVICE static Index counted(Index elements) {
    return Packed<T> ? (elements + 1) >> 1 : elements;
  }

  /// Where the map of a table starts.
  [[nodiscard]] HEDDLE_HOST_DEVICE const char* origin() const {
    return view.data - misalignment(view.data);
  }

  /// Starts to fetch its tensor maps, if it has been prepared.
  HEDDLE_DEVICE void prefetch_maps() const {
    if (lines == 0) return;
    ptx::prefetch_tensor_map(map);
    if (edge_lines > 0) ptx::prefetch_tensor_map(edge);
  }

  /// Share number @p share of @p panel, of whose rows the first @p wanted are needed.
  [[nodiscard]] HEDDLE_DEVICE Boxes boxes_of(const Panel& panel, int wanted, int share) const {
    const auto first = static_cast<int>(panel.first);
    const auto k = static_cast<int>(counted(panel.k));
    int matrix = static_cast<int>(panel.batch) * matrix_step + panel.part;
    int high = 0;
    if (view.table) {
      ptx::wait_for_earlier_kernels();
      const auto offset = reinterpret_cast<std::uintptr_t>(view.matrix(panel.batch)) -
                          reinterpret_cast<std::uintptr_t>(origin());
      matrix = static_cast<int>(offset % (std::uintptr_t{1} << low_bits) / 16);
      high = static_cast<int>(offset >> low_bits);
    }
    const int skipped = share * lines;
    if constexpr (stacked) {
      const int count = ceil_div(wanted, square);
      return {&map, {k, first + skipped, matrix, high}, skipped, count, count * box_rows * Line};
    } else if constexpr (AlongK) {
      // The boxes that hold the wanted rows end at a multiple of `lines`, or else at the edge.
      const int left = extent - first;
      const int whole = wanted > lines ? 2 * lines : (wanted > 0 ? lines : 0);
      const int brought = whole > 0 && left - edge_lines == whole - lines ? left : whole;
      return {left - skipped == edge_lines ? &edge : &map,
              {k, first + skipped, matrix, high},
              skipped,
              wanted > skipped ? 1 : 0,
              brought * Line};
    } else {
      const int squares = ceil_div(wanted, square);
      return {&map,
              {first, k + skipped, matrix, high},
              skipped,
              squares,
              squares * square * Line,
              static_cast<int>(panel.k_end)};
    }
  }

  /// Moves @p boxes on to the next panel along k.
  HEDDLE_DEVICE static void advance(Boxes& boxes) {
    (AlongK ? boxes.corner.at : boxes.corner.line) += depth;
  }

  /// Starts to copy @p boxes into the panel at the shared address @p to. One thread calls it, and
  /// the bytes arrive at the mbarrier @p barrier.
  /// @tparam Multicast  whether they go to both of @p blocks, from one read of L2
  template <bool Multicast>
  HEDDLE_DEVICE void load(std::uint32_t to, const Boxes& boxes, std::uint16_t blocks,
                          std::uint32_t barrier) const {
    for_each_box(boxes, [&](ptx::Corner corner, int line) {
      if constexpr (Multicast) {
        ptx::tma_load_multicast(to + line * Line, *boxes.shape, corner, barrier, blocks, streams);
      } else {
        ptx::tma_load(to + line * Line, *boxes.shape, corner, barrier, streams);
      }
    });
  }

  /// Starts to fetch @p boxes into L2.
  HEDDLE_DEVICE static void prefetch(const Boxes& boxes) {
    for_each_box(
        boxes, [&](ptx::Corner corner, int /*line*/) { ptx::tma_prefetch(*boxes.shape, corner); });
  }

  /// Calls @p visit with the corner of each of @p boxes, and its line in a stage.
  template <class Visit>
  HEDDLE_DEVICE static void for_each_box(const Boxes& boxes, Visit visit) {
    HEDDLE_NO_UNROLL
    for (int i = 0; i < boxes.count; ++i) {
      ptx::Corner corner = boxes.corner;
      (AlongK ? corner.line : corner.at) += i * square;
      if constexpr (clipped) {
        corner.matrix = corner.line - boxes.skipped;
        corner.line = boxes.skipped + least(boxes.k_end - corner.matrix - depth, 0);
      }
      visit(corner, boxes.skipped + i * square);
      if (AlongK && !stacked) break;
    }
  }
};

/// The loader @p Elements of a factor with the Scaling @p S. It only holds the blocks, for a
/// ScaleProducer. Models PanelLoader.
/// @ingroup pipeline
template <class Elements, class S>
struct ScaledPanels : Elements {
  using Source = ScaledView<typename Elements::Source, S>;  ///< What it reads.
  BlockViews<S> blocks;                                     ///< The scales and zeros.

  /// Prepares to load from @p source.
  cudaError_t prepare(const Source& source, const FactorTiling& tiling) {
    blocks = source.blocks;
    return Elements::prepare(source, tiling);
  }
};

}  // namespace heddle::backends::pipeline
