/// @file
/// How a factor that TMA cannot address reaches Hopper's stages.
#pragma once

#include <heddle/backends/load/shifted_loader.hpp>
#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends::pipeline {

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
  using Source = FactorView<F>;                         ///< What it reads.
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

  /// Prepares to load from @p source.
  cudaError_t prepare(const Source& source, const FactorTiling& tiling) {
    *this = {source, tiling.extent, tiling.k};
    return cudaSuccess;
  }

  /// What copies this thread's share, from @p panel on. All threads of the warpgroup call it.
  /// It reads only the panel's first @p wanted rows.
  [[nodiscard]] HEDDLE_DEVICE Inner at(const Panel& panel, int wanted = Rows) const {
    Inner inner(view, panel.batch, panel.first,
                wanted < Rows ? least(panel.first + wanted, extent) : extent, k,
                ptx::thread_index() & (warpgroup_threads - 1));
    inner.move(0, panel.k);
    return inner;
  }
};

}  // namespace heddle::backends::pipeline
