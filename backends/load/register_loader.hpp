/// @file
/// The way from global to shared memory through registers.
#pragma once

#include <heddle/backends/load/reading.hpp>

namespace heddle::backends {

/// Copies through registers: `issue` loads them, and they are stored once arithmetic has hidden the
/// wait. It is all that Volta and Turing have, and the only way to shift or to turn small elements.
///
/// This is the part that RegisterLoader and ShiftedLoader have in common.
/// @tparam Self   the loader, which can `fetch` and `store` one part of a tile
/// @tparam Held   what a thread holds of one access
/// @tparam Parts  how many parts a tile may be cut into, if a whole one takes too many registers
/// @ingroup load
template <class Self, class F, class Stage, class Walk, class Held, int Parts>
class HeldTile {
  static constexpr int each = ceil_div<int>(sizeof(Held), 4);
  static constexpr int most_registers = 24;  // For a tile that is held whole.
  static constexpr int parts =
      Walk::accesses * each <= most_registers ? 1 : least(Parts, Walk::accesses);

 public:
  using Source = FactorView<F>;                ///< What it reads.
  static constexpr bool asynchronous = false;  ///< A barrier is all that its stores need.
  static constexpr int at_once = ceil_div(Walk::accesses, parts);  ///< The accesses in a part.
  static constexpr int registers = at_once * each;  ///< Registers that hold data on its way.

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the loaders inherit it as their own.
  HEDDLE_DEVICE HeldTile(const Source& view, Index batch, Index first, Index extent, Index k,
                         int thread)
      : walk_(view, batch, first, extent, thread), span_(Span::around(view, batch, extent, k)) {}

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) { walk_.move(from, to); }

  /// Starts to copy a tile of which only @p depth lies in the matrix, with zeros for the rest.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    HEDDLE_UNROLL
    for (int part = 0; part < parts; ++part) {
      if (part > 0) self().store(part - 1, stage, depth);
      self().template fetch<false>(part, depth, true);
    }
  }

  /// Stores what is left of that tile.
  HEDDLE_DEVICE void publish_edge(char* stage, int depth) { self().store(parts - 1, stage, depth); }

  /// Loads part number @p part of a whole tile, if it is @p wanted, and stores the part before.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    if (part >= parts) return;
    if (part > 0) self().store(part - 1, stage, Stage::k);
    self().template fetch<true>(part, Stage::k, wanted);
  }

  /// Stores what is left of the tile into @p stage.
  HEDDLE_DEVICE void publish(char* stage) { self().store(parts - 1, stage, Stage::k); }

 protected:
  /// Calls @p action with the number of each access in @p part, and with its registers.
  template <class Action>
  HEDDLE_DEVICE void for_each_in(int part, Action action) {
    HEDDLE_UNROLL
    for (int slot = 0; slot < at_once; ++slot) {
      const int i = part * at_once + slot;
      if (i < Walk::accesses && walk_.in_tile(i)) action(i, held_[slot]);
    }
  }

  Walk walk_;  ///< This thread's accesses.
  Span span_;  ///< The bytes of the matrix.

 private:
  HEDDLE_DEVICE Self& self() { return static_cast<Self&>(*this); }

  Array<Held, at_once> held_{};
};

/// Loads aligned chunks, or single elements. Models Loader.
/// @tparam Tf32  whether floats are rounded to tf32 on their way
/// @ingroup load
template <class F, class Stage, int Threads, Reading How, int Parts, bool Tf32 = false,
          class T = typename F::Element,
          class Held = std::conditional_t<How == Reading::elements, T, Chunk>>
struct RegisterLoader : HeldTile<RegisterLoader<F, Stage, Threads, How, Parts, Tf32>, F, Stage,
                                 WalkFor<F, Stage, Threads, How>, Held, Parts> {
  using RegisterLoader::HeldTile::HeldTile;
  /// For `explain`.
  static constexpr const char* name =
      How == Reading::chunks ? "registers, 16 bytes" : "registers, by element";

  /// Loads @p part of a tile of which @p depth (or the @p Whole) is in the matrix, if @p wanted.
  template <bool Whole>
  HEDDLE_DEVICE void fetch(int part, int depth, bool wanted) {
    const auto& walk = this->walk_;
    this->for_each_in(part, [&](int i, Held& held) {
      const char* from = walk.source(i);
      const bool reads = !Whole || (wanted && walk.in_matrix(i) && walk.has_row(i));
      if constexpr (F::indexed) held = Held{};
      const int count = Whole && Stage::along_k ? per_chunk<T> : walk.count(i, depth);
      if constexpr (How == Reading::strided) {
        const Index step = F::indexed ? sizeof(T) : backends::line_step(walk.view());
        held = backends::gather_strided<T>(from, step, reads ? count : 0, walk.row());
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

  /// Stores that @p part into @p stage.
  HEDDLE_DEVICE void store(int part, char* stage, int /*depth*/) {
    this->for_each_in(part, [&](int i, const Held& held) {
      if constexpr (Tf32) {
        ptx::store_shared(stage + this->walk_.target(i), ptx::round_to_tf32(held));
      } else {
        ptx::store_shared(stage + this->walk_.target(i), held);
      }
    });
  }
};

}  // namespace heddle::backends
