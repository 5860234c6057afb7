/// @file
/// The output and the expression's matrices, as TMA sees them.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>
#include <heddle/backends/pipeline/lay_out.hpp>
#include <heddle/backends/plan/job.hpp>
#include <heddle/backends/ptx/tma.hpp>

namespace heddle::backends::pipeline {

/// Whether the kernel with the Policies @p P has a BoxWriter for the Epilogue @p E. The outputs and
/// the matrices that they read must all have plain rows of one width.
template <class P, class E, int Bits = bits_of<typename E::Element>>
inline constexpr bool writes_boxes =
    pipeline::has_boxes(P::plan, Bits, E::inputs) && E::Stores::uniform;

/// The tensor maps of the Epilogue @p E, for the Policies @p P.
///
/// Results leave in strips of one line's width. The same strip of each matrix that the expression
/// reads comes through the ring, in a stage of its own, behind the tile's last factors.
/// @ingroup pipeline
template <class P, class E>
struct ResultMaps {
  using T = typename E::Element;  ///< The output's type.
  /// Columns in a strip.
  static constexpr int strip = 8 * line_bytes / bits_of<T>;
  /// The matrices that the expression reads in strips.
  static constexpr int inputs = writes_boxes<P, E> ? E::inputs : 0;
  /// The outputs that have maps.
  static constexpr int outputs = writes_boxes<P, E> ? most(E::outputs, 1) : 1;

  /// Each output, and then each input.
  Array<ptx::TensorMap, outputs + inputs> maps;
  /// For each output, a wide and a narrow tile that end in the middle of a strip. Transposed, the
  /// rest of the strip is a box of fewer lines. Otherwise the map shows the output as overlapping
  /// parts, one at every `width_step` columns, that are as wide as the rest, and TMA cuts the strip
  /// off there.
  Array<ptx::TensorMap, 2 * outputs> rests;
  int width;        ///< Columns of a wide tile.
  int columns;      ///< Columns of the problem, as the kernel sees it.
  unsigned shared;  ///< A bit for each input that several products of a batch share.
  bool stores;      ///< Whether TMA can address the output.
  bool streams;     ///< Whether the output is too large to wait in L2 for its next reader.

  /// Where the kernel's (@p row, @p column) of matrix @p batch is in a map.
  HEDDLE_DEVICE static ptx::Corner corner(int row, int column, int batch) {
    return P::exchanged ? ptx::Corner{row, column, batch} : ptx::Corner{column, row, batch};
  }

  /// Encodes the maps of @p epilogue.
  cudaError_t prepare(const E& epilogue, const Launching& how) {
    const Choice& choice = how.choice;
    const Extents size = how.call.stored();
    cudaError_t error = cudaSuccess;
    const auto encode_output = [&](ptx::TensorMap& map, const auto& out, int rest) {
      const Index length = P::exchanged || rest == strip ? size.n : rest;
      const ptx::Axis parts{(size.n - length) / width_step + 1, width_step};
      const ptx::Boxes<4> boxes{
          out.data, sizeof(T),
          false,    P::exchanged ? rest : P::Mma::m,
          length,   {{{size.m, out.ld}, {size.batch, out.batch_stride}, parts}}};
      if (error == cudaSuccess) error = ptx::encode(map, boxes);
    };
    // Blocks that add their sums in a cluster each write a share of the tile's columns.
    width = ceil_div(choice.tile.n / width_step, choice.cluster.k) * width_step;
    columns = static_cast<int>(choice.oriented(size).n);
    stores = E::outputs > 0 && how.call.output_meets == OperandRequirement::tensor_map;
    streams = bytes_of<T>(E::outputs * size.batch * size.m * size.n) > how.context.device.l2_bytes;
    const bool two_widths = choice.narrow > 0 || width * choice.cluster.k != choice.tile.n;
    E::Stores::for_each(epilogue.stores(), [&]<class Out>(int output, const Out& out) {
      if (!stores || HasIndex<Out> || output >= outputs) return;
      encode_output(maps[output], out, strip);
      for (int i = 0; i < (two_widths ? 2 : 1); ++i) {
        const int own = width - i * choice.narrow_by;
        if (own % strip != 0 && own < columns)
          encode_output(rests[2 * output + i], out, own % strip);
      }
    });
    if constexpr (inputs > 0) {
      nodes::for_each_leaf<false>(epilogue.stores(), [&]<class Node>(const Node& leaf) {
        if constexpr (nodes::InputOf<Node, Kind::matrix>) {
          const auto& view = leaf.view;
          constexpr int slot = Node::slot;
          const ptx::Axis matrices{view.batch_stride == 0 ? 1 : size.batch, view.batch_stride};
          const ptx::Boxes<4> boxes{view.data, sizeof(T),
                                    false,     P::exchanged ? strip : choice.tile.m,
                                    size.n,    {{{size.m, view.ld}, matrices, {1, 0}}}};
          if (error == cudaSuccess && view.data != nullptr)
            error = ptx::encode(maps[outputs + slot], boxes);
          shared |= (view.batch_stride == 0 && how.call.size.batch > 1 ? 1U : 0U) << slot;
        }
      });
    }
    return error;
  }
};

}  // namespace heddle::backends::pipeline
