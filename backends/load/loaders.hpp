/// @file
/// The copy of a factor's tiles from global to shared memory.
///
/// Only the last tile along k can end early, and only it holds the last line of the matrix. The
/// main loop therefore takes that tile first, through `load_edge`. Every other tile is copied in
/// whole accesses with one test each. Whatever lands in a stage past the m or n edge reaches only
/// sums that are never stored.
#pragma once

#include <heddle/backends/load/gather.hpp>
#include <heddle/backends/load/tile_walk.hpp>
#include <heddle/backends/ptx/cp_async.hpp>

namespace heddle::backends {

/// How a loader reads its factor.
enum class Reading : std::uint8_t {
  chunks,    ///< 16 aligned bytes at a time, in the stage's own direction.
  elements,  ///< One element of at least 4 bytes at a time: any alignment and direction.
  shifted,   ///< 16 bytes at any alignment, in the stage's own direction.
  strided,   ///< Small elements one by one, across the stage's direction.
};

/// The fastest Reading of factor @p F into lines along k (@p AlongK) or mn, if it is @p Aligned.
template <class F, bool AlongK, bool Aligned>
inline constexpr Reading reading_of =
    F::along_k == AlongK && (Aligned || bits_of<typename F::Element> == 128) ? Reading::chunks
    : bits_of<typename F::Element> >= 32                                     ? Reading::elements
    : F::along_k == AlongK                                                   ? Reading::shifted
                                                                             : Reading::strided;

/// The TileWalk whose accesses suit @p How.
template <class F, class Stage, int Threads, Reading How>
using WalkFor =
    TileWalk<F, Stage, Threads, How == Reading::elements ? 1 : per_chunk<typename F::Element>>;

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
  using Source = View<T, typename F::Layout>;  ///< What it reads.
  static constexpr bool asynchronous = true;   ///< Its copies must be committed and waited for.
  static constexpr int registers = 0;          ///< Registers that hold data on its way.
  /// For `explain`.
  static constexpr const char* name =
      How == Reading::chunks ? "cp.async, 16 bytes" : "cp.async, by element";

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  HEDDLE_DEVICE AsyncLoader(const Source& view, Index batch, Index first, Index extent, Index /*k*/,
                            int thread)
      : walk_(view, batch, first, extent, thread) {}

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) { walk_.move(from, to); }

  /// Copies a tile of which only @p depth lies in the matrix, with zeros for the rest.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    if (walk_.is_ragged(depth)) {
      HEDDLE_NO_UNROLL
      for (int i = 0; i < Walk::accesses; ++i) copy<true>(i, stage, depth);
    } else {
      HEDDLE_UNROLL
      for (int i = 0; i < Walk::accesses; ++i) copy<false>(i, stage, depth);
    }
  }

  /// Starts part number @p part of a whole tile's copy into @p stage, if it is @p wanted.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    HEDDLE_UNROLL
    for (int i = 0; i < Walk::accesses; ++i) {
      if (i * Parts / Walk::accesses != part) continue;
      ptx::copy_async<bytes>(stage + walk_.target(i), walk_.source(i),
                             wanted && walk_.in_matrix(i));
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
    if (Ragged && bits % (walk_.lines_left(i, depth) == 1 ? 128 : 8) != 0) {
      ptx::store_shared(stage + walk_.target(i), gather_bytes(walk_.source(i), bits));
    } else {
      ptx::copy_async_padded<bytes>(stage + walk_.target(i), walk_.source(i), bits / 8);
    }
  }

  Walk walk_;
};

/// Copies through registers: `issue` loads them, and they are stored once arithmetic has hidden the
/// wait. It is all that Volta and Turing have, and the only way to shift or to turn small elements.
/// Models Loader.
/// @tparam Parts  how many parts a tile may be cut into, if a whole one takes too many registers
/// @tparam Tf32   whether floats are rounded to tf32 on their way
/// @ingroup load
template <class F, class Stage, int Threads, Reading How, int Parts, bool Tf32 = false>
class RegisterLoader {
  using T = typename F::Element;
  using Walk = WalkFor<F, Stage, Threads, How>;
  using Held = std::conditional_t<How == Reading::shifted, ShiftedChunk,
                                  std::conditional_t<How == Reading::elements, T, Chunk>>;
  static constexpr int each = sizeof(Held) / 4;
  static constexpr int parts = Walk::accesses * each <= 24 ? 1 : least(Parts, Walk::accesses);
  static constexpr int at_once = ceil_div(Walk::accesses, parts);

 public:
  using Source = View<T, typename F::Layout>;       ///< What it reads.
  static constexpr bool asynchronous = false;       ///< A barrier is all that its stores need.
  static constexpr int registers = at_once * each;  ///< Registers that hold data on its way.
  /// For `explain`.
  static constexpr const char* name = How == Reading::chunks    ? "registers, 16 bytes"
                                      : How == Reading::shifted ? "registers, shifted 16 bytes"
                                                                : "registers, by element";

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  HEDDLE_DEVICE RegisterLoader(const Source& view, Index batch, Index first, Index extent, Index k,
                               int thread)
      : walk_(view, batch, first, extent, thread), span_(Span::of(view, batch, extent, k)) {}

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) { walk_.move(from, to); }

  /// Copies a tile of which only @p depth lies in the matrix, with zeros for the rest.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    HEDDLE_UNROLL
    for (int part = 0; part < parts; ++part) {
      fetch<false>(part, depth, true);
      store(part, stage, depth);
    }
  }

  /// Loads part number @p part of a whole tile, if it is @p wanted, and stores the part before.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    if (part >= parts) return;
    if (part > 0) store(part - 1, stage, Stage::k);
    fetch<true>(part, Stage::k, wanted);
  }

  /// Stores what is left of the tile into @p stage.
  HEDDLE_DEVICE void publish(char* stage) { store(parts - 1, stage, Stage::k); }

 private:
  template <class Action>
  HEDDLE_DEVICE void for_each_in(int part, Action action) {
    HEDDLE_UNROLL
    for (int slot = 0; slot < at_once; ++slot) {
      const int i = part * at_once + slot;
      if (i < Walk::accesses && walk_.in_tile(i)) action(i, held_[slot]);
    }
  }

  template <bool Whole>
  HEDDLE_DEVICE void fetch(int part, int depth, bool wanted) {
    if constexpr (How == Reading::shifted) {
      Array<bool, at_once> wide{};
      for_each_in(part, [&](int i, Held& /*held*/) {
        wide[i % at_once] = wanted && (Whole ? walk_.in_matrix(i) : walk_.count(i, depth) > 0);
      });
      at_an_end_ = wanted && !span_.covers(walk_.source(0), walk_.reach(depth));
      if (at_an_end_) {
        for_each_in(part, [&](int i, Held& /*held*/) { wide[i % at_once] &= is_covered(i); });
      }
      for_each_in(part, [&](int i, Held& held) {
        held.fetch(walk_.source(i), walk_.shift(i), wide[i % at_once]);
      });
    } else {
      for_each_in(part, [&](int i, Held& held) {
        const char* from = walk_.source(i);
        const bool reads = !Whole || (wanted && walk_.in_matrix(i));
        const int count = Whole && Stage::along_k ? per_chunk<T> : walk_.count(i, depth);
        if constexpr (How == Reading::strided) {
          held = gather_strided<T>(from, line_step(walk_.view()), reads ? count : 0);
        } else if constexpr (Whole && How == Reading::chunks) {
          ptx::load_global_if(held, from, reads);
        } else if constexpr (Whole) {
          if (reads) held = ptx::load_global<Held>(from);
        } else if constexpr (How == Reading::elements) {
          held = count > 0 ? ptx::load_global<Held>(from) : Held{};
        } else {
          held = count == per_chunk<T> ? ptx::load_global<Held>(from)
                                       : gather_bytes(from, count * bits_of<T>);
        }
      });
    }
  }

  [[nodiscard]] HEDDLE_DEVICE bool is_covered(int i) const {
    return span_.covers(walk_.source(i), walk_.source(i));
  }

  HEDDLE_DEVICE void store(int part, char* stage, int depth) {
    for_each_in(part, [&](int i, const Held& held) {
      if constexpr (How == Reading::shifted) {
        ptx::store_shared(stage + walk_.target(i), held.get(walk_.shift(i)));
      } else if constexpr (Tf32) {
        ptx::store_shared(stage + walk_.target(i), ptx::round_to_tf32(held));
      } else {
        ptx::store_shared(stage + walk_.target(i), held);
      }
    });
    if constexpr (How == Reading::shifted) {
      if (at_an_end_ || depth < Stage::k) mend(part, stage, depth);
    }
  }

  // Zeroes what wide loads brought from past the end of k, and reads by bytes what they left out.
  HEDDLE_DEVICE void mend(int part, char* stage, int depth) const {
    HEDDLE_NO_UNROLL
    for (int i = part * at_once; i < least((part + 1) * at_once, Walk::accesses); ++i) {
      if (!walk_.in_matrix(i)) continue;
      char* to = stage + walk_.target(i);
      const int bits = walk_.count(i, depth) * bits_of<T>;
      ptx::store_shared(to, at_an_end_ && !is_covered(i)
                                ? gather_bytes(walk_.source(i), bits)
                                : first_bits(ptx::load_shared<Chunk>(to), bits));
    }
  }

  Walk walk_;
  Span span_;
  Array<Held, at_once> held_{};
  bool at_an_end_ = false;  // Whether shifted chunks of this tile would reach outside the matrix.
};

}  // namespace heddle::backends
