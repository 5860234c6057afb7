/// @file
/// The way into a small tile's stages for 16-bit elements whose lines start anywhere.
#pragma once

#include <heddle/backends/load/reading.hpp>
#include <heddle/backends/ptx/cp_async.hpp>

namespace heddle::backends {

/// Whether so many @p threads can fill a @p Stage of the Factor @p F by pairs, with few enough
/// each. Only swizzled lines take them without bank conflicts.
template <class F, class Stage>
constexpr bool suits_pairs(int threads) {
  using T = typename F::Element;
  return bits_of<T> == 16 && F::Layout::interleave == 0 &&
         std::is_same_v<Stage, SwizzledLayout<T, Stage::along_k, Stage::mn, Stage::k>> &&
         threads % 64 == 0 && Stage::mn <= 64 && Stage::mn * Stage::k <= 16 * threads;
}

/// Copies two neighbouring elements at a time. Models Loader.
///
/// The least that `cp.async` moves is 4 aligned bytes. A thread's lines are an even number apart,
/// so either all its pairs are aligned, or it loads all their elements into registers. That takes
/// more accesses than ShiftedLoader, but far less to set up, which is what counts where k is short.
/// @ingroup load
template <class F, class Stage, int Threads>
class PairLoader {
  using Walk = WalkFor<F, Stage, Threads, Reading::pairs>;
  static_assert(Walk::lines_at_once % 2 == 0);

 public:
  using Source = View<typename F::Element, typename F::Layout>;  ///< What it reads.
  static constexpr bool asynchronous = true;  ///< Its copies must be committed and waited for.
  static constexpr int registers = 2 * Walk::accesses;  ///< Registers that hold data on its way.
  static constexpr const char* name = "cp.async or registers, by pairs";  ///< For `explain`.

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  HEDDLE_DEVICE PairLoader(const Source& view, Index batch, Index first, Index extent, Index /*k*/,
                           int thread)
      : walk_(view, batch, first, extent, thread), aligned_(walk_.shift(0) % 4 == 0) {}

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) { walk_.move(from, to); }

  /// Starts to copy a tile of which only @p depth lies in the matrix, with zeros for the rest.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    if (by_async(depth)) {
      for_each([&](int i, const char* from) {
        ptx::copy_async_padded<4>(stage + walk_.target(i), from,
                                  walk_.reaches(i, depth, 0) ? 4 : 0);
      });
    } else {
      held_ = {};
      for_each([&](int i, const char* from) {
        fetch(i, from, walk_.reaches(i, depth, 0), walk_.reaches(i, depth, 1));
      });
    }
  }

  /// Stores what is left of that tile.
  HEDDLE_DEVICE void publish_edge(char* stage, int depth) const {
    if (!by_async(depth)) store(stage);
  }

  /// Starts a whole tile's copy into @p stage at @p part 0, if it is @p wanted.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    if (part > 0 || !wanted) return;
    if (aligned_) {
      for_each([&](int i, const char* from) {
        ptx::copy_async<4>(stage + walk_.target(i), from, walk_.in_matrix(i));
      });
    } else {
      for_each(
          [&](int i, const char* from) { fetch(i, from, walk_.in_matrix(i), walk_.in_matrix(i)); });
    }
    holds_ = !aligned_;
  }

  /// Stores what is left of the tile into @p stage.
  HEDDLE_DEVICE void publish(char* stage) {
    if (holds_) store(stage);
    holds_ = false;
  }

 private:
  // A line that ends within a pair must not be read past its end.
  [[nodiscard]] HEDDLE_DEVICE bool by_async(int depth) const {
    return aligned_ && !walk_.is_ragged(depth);
  }

  // Each address follows from the last, or the compiler would keep them all in registers.
  template <class Action>
  HEDDLE_DEVICE void for_each(Action action) const {
    const char* from = walk_.source(0);
    detail::repeat<Walk::accesses>([&](int i) {
      if (i > 0) from = ptx::opaque(from + walk_.distance_to(i));
      if (walk_.in_tile(i)) action(i, from);
    });
  }

  HEDDLE_DEVICE void fetch(int i, const char* from, bool first, bool second) {
    ptx::load_global_if<2>(held_[i][0], from, first);
    ptx::load_global_if<2>(held_[i][1], from + 2, second);
  }

  HEDDLE_DEVICE void store(char* stage) const {
    detail::repeat<Walk::accesses>([&](int i) {
      if (walk_.in_tile(i))
        ptx::store_shared(stage + walk_.target(i), held_[i][0] + (held_[i][1] << 16));
    });
  }

  Walk walk_;
  bool aligned_;
  bool holds_ = false;
  Array<Array<std::uint32_t, 2>, Walk::accesses> held_{};
};

}  // namespace heddle::backends
