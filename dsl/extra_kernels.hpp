/// @file
/// The kernels for small and thin problems, which a description gets beside those of its large
/// tiles if its clauses leave the choice to the library.
#pragma once

#include <heddle/backends/thin/policies.hpp>
#include <heddle/dsl/kernel_rules.hpp>

namespace heddle::detail {

/// Whether the Schedule @p S has none of the @p Keys.
template <class S, class... Keys>
inline constexpr bool lacks = (!S::template has<Keys> && ...);

/// Whether no clause of @p G speaks of tiles or of the order of additions.
template <class G, class S = Schedule<G>>
inline constexpr bool leaves_tiles_open =
    lacks<S, keys::Tile, keys::Warps, keys::Stages, keys::Cluster, keys::Invariant> &&
    !S::Split::serial;

/// The candidates of the backends::ExtraTile list of @p Tiles, on the instruction of @p Row.
template <class G, class Backend, class Tiles, class Row>
class ExtraTiles {
  template <int I>
  static auto one() {
    constexpr backends::ExtraTile extra = Tiles::set.extra[I];
    constexpr backends::Shape tile = extra.geometry.tile;
    constexpr backends::Shape warps = extra.geometry.warps;
    if constexpr (tile.m == 0) {
      return Types<>{};
    } else {
      using B = Blueprint<G, Backend, Row, backends::Dims<tile.m, tile.n, tile.k>,
                          extra.general && !Anatomy<G>::promised, extra.geometry.stages,
                          backends::Dims<warps.m, warps.n, warps.k>>;
      // Its warps were chosen for one accumulator.
      constexpr bool suits = B::suits_folds && (Anatomy<G>::planes == 1 ||
                                                B::sums <= backends::most_sums<typename Row::Mma>);
      return std::conditional_t<suits, Filtered<Types<Candidate<B, typename Row::Kernel>>, IsLegal>,
                                Types<>>{};
    }
  }
  template <int... Is>
  static Joined<decltype(one<Is>())...> all(std::integer_sequence<int, Is...> /*places*/);

 public:
  /// The legal ones.
  using Candidates =
      decltype(all(std::make_integer_sequence<int, std::extent_v<decltype(Tiles::set.extra)>>{}));
};

/// The candidate of the thin kernel, with the @p Policies.
template <class Policies>
struct ThinCandidate {
  using Verdict = Legal;    ///< It has no rules to break.
  using Bundle = Policies;  ///< Its policies.
};

/// The list of the thin kernel's candidate beside a catalogue's @p Row, which is empty if @p G asks
/// for tensor cores, or for an order of tiles. Its threads store single elements, and know nothing
/// of their neighbours.
template <class G, class Backend, class Row>
auto thin_beside() {
  using enum backends::Family;
  using S = Schedule<G>;
  using P = typename Anatomy<G>::Product;
  if constexpr (backends::thin::takes<P> && !Anatomy<G>::packed_output && !Anatomy<G>::reduces &&
                Anatomy<G>::reach == 1 && (S::family == any || S::family == simt) &&
                !S::template has<keys::Raster>) {
    constexpr auto mode = Row::family == simt ? backends::Precision::full : P::precision;
    return Types<ThinCandidate<backends::thin::Policies<Backend, P, mode>>>{};
  } else {
    return Types<>{};
  }
}

}  // namespace heddle::detail
