/// @file
/// The way into shared memory for small elements whose lines start anywhere.
#pragma once

#include <heddle/backends/load/register_loader.hpp>

namespace heddle::backends {

/// Loads each chunk as the two aligned ones that cover it, and shifts it into place. Models Loader.
///
/// At a matrix's two ends those would reach outside it, so there it reads bytes.
/// @ingroup load
template <class F, class Stage, int Threads, int Parts,
          class Walk = WalkFor<F, Stage, Threads, Reading::shifted>>
class ShiftedLoader : public HeldTile<ShiftedLoader<F, Stage, Threads, Parts>, F, Stage, Walk,
                                      ShiftedChunk, Parts> {
  using Base = typename ShiftedLoader::HeldTile;
  using Base::at_once, Base::for_each_in, Base::span_, Base::walk_;

 public:
  using Base::Base;
  static constexpr const char* name = "registers, shifted 16 bytes";  ///< For `explain`.

  /// Loads @p part of a tile of which @p depth (or the @p Whole) is in the matrix, if @p wanted.
  template <bool Whole>
  HEDDLE_DEVICE void fetch(int part, int depth, bool wanted) {
    Array<bool, at_once> wide{};
    for_each_in(part, [&](int i, ShiftedChunk& /*held*/) {
      wide[i % at_once] = wanted && (Whole ? walk_.in_matrix(i) : walk_.count(i, depth) > 0);
    });
    at_an_end_ = wanted && !span_.covers(walk_.source(0), walk_.reach(depth));
    if (at_an_end_) {
      for_each_in(part, [&](int i, ShiftedChunk& /*held*/) {
        wide[i % at_once] &= span_.covers(walk_.source(i));
      });
    }
    for_each_in(part, [&](int i, ShiftedChunk& held) {
      held.fetch(walk_.source(i), walk_.shift(i), wide[i % at_once]);
    });
  }

  /// Stores that @p part into @p stage.
  HEDDLE_DEVICE void store(int part, char* stage, int depth) {
    for_each_in(part, [&](int i, const ShiftedChunk& held) {
      ptx::store_shared(stage + walk_.target(i), held.get(walk_.shift(i)));
    });
    if (at_an_end_ || depth < Stage::k) mend(part, stage, depth);
  }

 private:
  // Zeroes what wide loads brought from past the end of k, and reads by bytes what they left out.
  HEDDLE_DEVICE void mend(int part, char* stage, int depth) const {
    HEDDLE_NO_UNROLL
    for (int i = part * at_once; i < least((part + 1) * at_once, Walk::accesses); ++i) {
      if (!walk_.in_matrix(i)) continue;
      char* to = stage + walk_.target(i);
      const int bits = walk_.count(i, depth) * bits_of<typename F::Element>;
      ptx::store_shared(to, at_an_end_ && !span_.covers(walk_.source(i))
                                ? gather_bytes(walk_.source(i), bits)
                                : first_bits(ptx::load_shared<Chunk>(to), bits));
    }
  }

  bool at_an_end_ = false;  // Whether shifted chunks of this tile would reach outside the matrix.
};

/// The loader through registers that reads in the way @p How.
template <class F, class Stage, int Threads, Reading How, int Parts, bool Tf32 = false>
using ThroughRegisters =
    std::conditional_t<How == Reading::shifted, ShiftedLoader<F, Stage, Threads, Parts>,
                       RegisterLoader<F, Stage, Threads, How, Parts, Tf32>>;

}  // namespace heddle::backends
