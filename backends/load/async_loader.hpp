/// @file
/// Ampere's way from global to shared memory.
#pragma once

#include <heddle/backends/load/reading.hpp>
#include <heddle/backends/ptx/cp_async.hpp>

namespace heddle::backends {

/// Copies with `cp.async`, which needs no registers, so any number of tiles can be under way.
/// Models Loader.
/// @tparam Parts  how many calls of `issue` a tile is spread over, to keep the copies between MMAs
/// @ingroup load
template <class F, class Stage, int Threads, Reading How, int Parts>
class AsyncLoader {
  using T = typename F::Element;
  using Walk = WalkFor<F, Stage, Threads, How>;
  static constexpr int bytes = How == Reading::chunks ? 16 : sizeof(T);

 public:
  using Source = FactorView<F>;               ///< What it reads.
  static constexpr bool asynchronous = true;  ///< Its copies must be committed and waited for.
  static constexpr int registers = 0;         ///< Registers that hold data on its way.
  /// For `explain`.
  static constexpr const char* name =
      How == Reading::chunks ? "cp.async, 16 bytes" : "cp.async, by element";

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  HEDDLE_DEVICE AsyncLoader(const Source& view, Index batch, Index first, Index extent, Index /*k*/,
                            int thread)
      : walk_(view, batch, first, extent, thread) {}

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) { walk_.move(from, to); }

  /// Starts to copy a tile of which only @p depth lies in the matrix, with zeros for the rest.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    if constexpr (F::indexed) {
      HEDDLE_UNROLL  // Or the rows could not stay in registers.
          for (int i = 0; i < Walk::accesses; ++i) {
        if (walk_.in_matrix(i)) copy<true>(i, stage, depth);
      }
    } else if (walk_.is_ragged(depth)) {
      HEDDLE_NO_UNROLL
      for (int i = 0; i < Walk::accesses; ++i) copy<true>(i, stage, depth);
    } else {
      HEDDLE_UNROLL
      for (int i = 0; i < Walk::accesses; ++i) copy<false>(i, stage, depth);
    }
  }

  /// Ends that copy. The data lands by itself.
  HEDDLE_DEVICE void publish_edge(char* /*stage*/, int /*depth*/) {}

  /// Starts part number @p part of a whole tile's copy into @p stage, if it is @p wanted.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    HEDDLE_UNROLL
    for (int i = 0; i < Walk::accesses; ++i) {
      if (i * Parts / Walk::accesses != part) continue;
      if constexpr (!F::indexed) {
        ptx::copy_async<bytes>(stage + walk_.target(i), walk_.source(i),
                               wanted && walk_.in_matrix(i));
      } else if (wanted && walk_.in_matrix(i)) {
        ptx::copy_async_padded<bytes>(stage + walk_.target(i), walk_.source(i),
                                      walk_.has_row(i) ? bytes : 0);
      }
    }
  }

  /// Ends a tile's copy. The data lands by itself.
  HEDDLE_DEVICE void publish(char* /*stage*/) {}

 private:
  // A padded copy cannot end within a byte. And compute-sanitizer counts all of one as read, which
  // in the last line may reach past the allocation.
  template <bool Ragged>
  HEDDLE_DEVICE void copy(int i, char* stage, int depth) const {
    if (!walk_.in_tile(i)) return;
    const int bits = walk_.count(i, depth) * bits_of<T>;
    if (Ragged && bits % (F::indexed || walk_.lines_left(i, depth) == 1 ? 8 * bytes : 8) != 0) {
      ptx::store_shared(stage + walk_.target(i), gather_bytes(walk_.source(i), bits));
    } else {
      ptx::copy_async_padded<bytes>(stage + walk_.target(i), walk_.source(i), bits / 8);
    }
  }

  Walk walk_;
};

}  // namespace heddle::backends
