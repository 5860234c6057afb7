/// @file
/// How the rows that an index picks reach Hopper's stages, beside a factor that TMA loads.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/pipeline/concepts.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/cp_async.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends::pipeline {

/// Has a warpgroup copy aligned rows by `cp.async`, into the layout that TMA would give them.
/// Models PanelLoader.
///
/// Eight threads take each line. One warp has no other to hide its latencies, and a few hundred
/// clocks for up to 16 copies, so each costs one multiplication and little else.
/// @tparam F     the Factor
/// @tparam Rows  the most rows in a panel
/// @ingroup pipeline
template <class F, int Rows>
struct IndexedLoader {
  using T = typename F::Element;                             ///< The element type.
  using Source = FactorView<F>;                              ///< What it reads.
  static constexpr const char* name = "cp.async, 16 bytes";  ///< For `explain`.

  Source view;  ///< The factor. Its rows are whole chunks, less than 2^31 bytes apart.

  /// One thread's share of a tile's panels.
  class Share {
    static constexpr int lanes = line_bytes / 16;
    static constexpr int step = warpgroup_threads / lanes;  // From one of its rows to the next.

   public:
    /// That of the first @p wanted rows from @p panel on.
    HEDDLE_DEVICE Share(const Source& view, const Panel& panel, int wanted)
        : pitch_(ptx::uniform(static_cast<int>(bytes_of<T>(view.ld)))) {
      const auto thread = static_cast<unsigned>(ptx::thread_index()) % warpgroup_threads;
      const auto top = static_cast<int>(thread / lanes);
      k_ = static_cast<int>(thread % lanes) * per_chunk<T>;
      left_ = wanted - top;
      // Eight lines are a period of the swizzle, so all its chunks have the same place in theirs.
      target_ = ptx::opaque(SwizzledLayout<T, true, step, line_bytes / sizeof(T)>::offset(top, k_));
      from_ = view.matrix(panel.batch) + bytes_of<T>(panel.k + k_);
      detail::repeat<Rows / step>([&](int i) {
        rows_[i] = i * step < left_
                       ? view.index.template at<OnDevice>(panel.batch, panel.first + top + i * step)
                       : -1;
      });
    }

    /// Starts to copy the next panel to @p to. Only @p depth of it is in the factor: zeros follow.
    HEDDLE_DEVICE void load(char* to, int depth) {
      const int lowest = k_ < depth ? 0 : INT32_MAX;  // Of the rows that are read.
      char* first = to + target_;
      detail::repeat<Rows / step>([&](int i) {
        if (i * step < left_)
          ptx::copy_async_padded<16>(first + i * step * line_bytes,
                                     ptx::advanced(from_, rows_[i], pitch_),
                                     rows_[i] >= lowest ? 16 : 0);
      });
      from_ += line_bytes;
    }

   private:
    const char* from_;
    int pitch_;
    int k_;       // Where its chunk starts in a line.
    int left_;    // The wanted rows from its first on.
    int target_;  // Where its first chunk goes in a panel.
    Array<int, Rows / step> rows_;
  };

  /// Prepares to load from @p source.
  cudaError_t prepare(const Source& source, const FactorTiling& /*tiling*/) {
    view = source;
    return cudaSuccess;
  }

  /// It has no tensor maps.
  HEDDLE_DEVICE static void prefetch_maps() {}

  /// This thread's share of the first @p wanted rows, from @p panel on.
  [[nodiscard]] HEDDLE_DEVICE Share share_of(const Panel& panel, int wanted) const {
    return {view, panel, wanted};
  }
};

}  // namespace heddle::backends::pipeline
