/// @file
/// What Hopper's kernel asks of its policies, where that differs from the multistage kernel.
#pragma once

#include <heddle/backends/load/reading.hpp>
#include <heddle/backends/tile/concepts.hpp>
#include <heddle/backends/tile/tile.hpp>

namespace heddle::backends::pipeline {

/// Which panel of a factor to load.
/// @ingroup pipeline
struct Panel {
  Index batch;      ///< The matrix.
  Index first;      ///< Its first row or column.
  Index k;          ///< Its first k.
  int part;         ///< 1 for the low parts of split floats, else 0.
  Index k_end = 0;  ///< For groups of k, where its own ends.
};

/// How one launch cuts a factor into panels.
/// @ingroup pipeline
struct FactorTiling {
  Index extent;  ///< The factor's rows or columns.
  Index k;       ///< Its depth.
  Index batch;   ///< Its matrices.
  int rows;      ///< Rows in a panel.
  Index last;    ///< How many of the last panel's are in the factor, or 0 for all.
  int shares;    ///< The blocks of a cluster that load each panel together: 1 or 2.
  Index reads;   ///< How often each matrix is read.
};

/// An instruction that a warpgroup issues, and that reads its factors from shared memory while the
/// warps go on. WarpgroupMma explains each member.
/// @ingroup concepts
template <class M>
concept AsyncMma =
    Instruction<M> && requires(Array<std::uint32_t, M::template Form<M::n>::words>& sums,
                               std::uint32_t address, int number) {
      { M::a_along_k && M::b_along_k && M::splits && M::widens && M::scales } -> std::same_as<bool>;
      { M::products + M::run_length } -> std::same_as<int>;
      M::template multiply<M::n>(sums, address, address, true);
      { M::pair(sums, number, number) } -> std::same_as<Array<typename M::Sum, 2>>;
    };

/// Brings a factor's panels into the ring. The host prepares it for each launch.
///
/// Either one thread has TMA `load` and `prefetch` the `boxes_of` a panel, or it gives each thread
/// of a warpgroup a Loader `at` the first, or its `share_of` the rows that an index picks.
/// @ingroup concepts
template <class L>
concept PanelLoader = requires(L loader, const typename L::Source& view, const FactorTiling& tiling) {
  { L::name } -> std::convertible_to<const char*>;
  { loader.prepare(view, tiling) } -> std::same_as<cudaError_t>;
} && (requires(const L loader, Panel panel, typename L::Boxes boxes, std::uint32_t address, int number, std::uint16_t blocks) {
  { loader.boxes_of(panel, number, number) } -> std::same_as<typename L::Boxes>;
  loader.template load<true>(address, boxes, blocks, address);
  loader.advance(boxes);
  loader.prefetch(boxes);
} || requires(const L loader, Panel panel) { { loader.at(panel) } -> Loader; } ||
  requires(const L loader, Panel panel, char* to, int number) { loader.share_of(panel, number).load(to, number); });

/// Holds the last tile's results, and sends them out between the next tile's k-tiles.
/// @ingroup concepts
template <class W>
concept DeferredWriter = requires(W writer) {
  { writer.waiting() } -> std::same_as<bool>;
  { writer.all_for_tma() } -> std::same_as<bool>;
  writer.send_one();
  writer.template send_one<true>();
  writer.flush();
};

}  // namespace heddle::backends::pipeline
