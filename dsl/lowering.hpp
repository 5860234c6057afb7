/// @file
/// From a description to the policy classes of the kernels that it compiles.
///
/// The backend's catalogue is filtered by the types and the clauses. The first row that is left is
/// tried on the pinned tile, or on each of its default tiles, and the legal ones are kept.
#pragma once

#include <heddle/backends/sm70/sm70.hpp>
#include <heddle/backends/sm75/sm75.hpp>
#include <heddle/backends/sm80/sm80.hpp>
#include <heddle/backends/sm90/sm90.hpp>
#include <heddle/dsl/extra_kernels.hpp>
#include <heddle/dsl/fewer_stages.hpp>
#include <heddle/dsl/rules.hpp>

#include <boost/hana/take_front.hpp>

namespace heddle::detail {

/// The GPU backends, newest first. A description that names none takes the first that can run it.
using Backends = Types<backends::Sm90, backends::Sm80, backends::Sm75, backends::Sm70>;

/// The legal ones of some @p Attempts, or else the first, whose error is then reported.
template <class Attempts, class Kept = Filtered<Attempts, IsLegal>>
using LegalOrFirst =
    std::conditional_t<std::is_same_v<Kept, Types<>>, Types<Front<Attempts>>, Kept>;

/// The kernels of a list of @p Candidates, or the first error among them.
template <class Candidates>
struct Lowered;
/// The list, spread out.
template <class... Cs>
struct Lowered<hana::basic_tuple<hana::basic_type<Cs>...>> {
  using Candidates = Types<Cs...>;                ///< The list.
  using Verdict = All<typename Cs::Verdict...>;   ///< The first broken rule.
  using Bundles = Types<typename Cs::Bundle...>;  ///< Their policies.
  using First = Front<Bundles>;                   ///< Those of the largest direct kernel.
  static constexpr backends::Plan list[sizeof...(Cs)] = {Cs::Bundle::plan...};  ///< Their plans.
  static constexpr backends::Plans plans{list, sizeof...(Cs)};  ///< The same, as a range.
};

/// Stands for the candidates that @p Error forbids.
template <class Error>
struct Forbidden {
  using Verdict = Error;  ///< The broken rule.
  using Bundle = void;    ///< There are no policies.
};

/// Whether the kernel of a catalogue's @p Row can do without a workspace.
template <class Row>
struct StandsAlone : std::bool_constant<!Row::Kernel::template needs_workspace<typename Row::Mma>> {
};

/// Whether the Candidate @p C is worth compiling.
template <class C>
struct IsWanted : std::bool_constant<C::wanted> {};

/// The tiles of one catalogue @p Row that @p G compiles.
template <class G, class Backend, class Row>
class RowTiles {
  using S = Schedule<G>;
  static constexpr backends::Shape pinned = S::geometry(Anatomy<G>::transposed).tile;

  // Default tile number `i`, or the general one for -1. A pinned tile is the only one.
  static constexpr backends::Shape tile_at(int i) {
    if (pinned.m != 0) return pinned;
    constexpr backends::TileSet set = Row::Tiles::set;
    backends::Shape shape = i < 0 ? set.general : set.direct[i];
    if (shape.m == 0) return tile_at(i - 1);
    // Slices start at multiples of the depth, and the end of k is padded to one.
    if (S::template has<keys::Invariant>) shape.k = set.direct[0].k;
    return shape;
  }
  template <int I, bool General>
  using At = Candidate<
      Blueprint<G, Backend, Row, backends::Dims<tile_at(I).m, tile_at(I).n, tile_at(I).k>, General>,
      typename Row::Kernel>;
  template <bool General, int... Is>
  using Tried = Distinct<Types<At<Is, General>...>>;
  using Direct = WithStandIn<LegalOrFirst<Filtered<Tried<false, 0, 1, 2, 3>, IsWanted>>>;

 public:
  /// Their candidates. The general kernel takes what the direct ones take only with a workspace.
  static auto candidates() {
    if constexpr (!IsLegal<Front<Direct>>::value || !StandsAlone<Row>::value) {
      return Direct{};
    } else if constexpr (constexpr backends::Plan plan = Front<Direct>::Bundle::plan;
                         plan.requirement() <= (Anatomy<G>::promised
                                                    ? backends::OperandRequirement::alignment
                                                    : backends::OperandRequirement::nothing)) {
      return Direct{};
    } else {
      using General = Types<Found<Tried<true, -1, 3, 2, 1, 0>, At<-1, true>, IsLegal>>;
      return Joined<Direct, WithStandIn<General>>{};
    }
  }
};

/// The candidates of all @p Attempts, each a Lowered.
template <class... Attempts>
Joined<typename Attempts::Candidates...> candidates_in(
    hana::basic_tuple<hana::basic_type<Attempts>...> /*attempts*/);

/// The Lowered of each of @p Rows.
template <class G, class Backend, class... Rows>
Types<Lowered<decltype(RowTiles<G, Backend, Rows>::candidates())>...> attempts_on(
    hana::basic_tuple<hana::basic_type<Rows>...> /*rows*/);

/// Whether a catalogue's @p Row can compute the product of @p G, in the way that its clauses say.
template <class Row, class G, class S = Schedule<G>>
constexpr bool fits() {
  if constexpr (!Row::accepts || (S::family != backends::Family::any && S::family != Row::family)) {
    return false;
  } else if constexpr (S::template has<keys::WmmaShape>) {
    return backends::shape_of<typename Row::Mma> ==
           S::template shape<keys::WmmaShape>.transposed(Anatomy<G>::transposed);
  }
  return true;
}
/// The same as a trait.
template <class Row, class G>
struct Fits : std::bool_constant<fits<Row, G>()> {};

/// Whether a catalogue's @p Row is one of the multistage kernel.
template <class Row>
struct IsMultistage : std::is_same<typename Row::Kernel, backends::Multistage> {};

/// The candidates for small and thin problems, beside the first of @p Rows. Its extra tiles are the
/// multistage kernel's, on the first instruction that that has. A backend from outside the library
/// is run only by its own kernels.
template <class G, class Backend, class Rows>
auto extras_on() {
  using Row = Found<Rows, void, IsMultistage>;
  if constexpr (!leaves_tiles_open<G> || std::is_void_v<Row> ||
                std::is_same_v<Filtered<Backends, std::is_same, Backend>, Types<>>) {
    return Types<>{};
  } else {
    return Joined<typename ExtraTiles<G, Backend, typename Front<Rows>::Tiles, Row>::Candidates,
                  decltype(detail::thin_beside<G, Backend, Front<Rows>>())>{};
  }
}

/// The attempts of @p G on the @p Rows of @p Backend that it takes: on the first, and on the next
/// if that cannot stand alone.
template <class G, class Backend, class Rows>
auto legal_attempts() {
  using Taken = decltype(hana::take_front_c<StandsAlone<Front<Rows>>::value ? 1 : 2>(Rows{}));
  using Attempts = LegalOrFirst<decltype(detail::attempts_on<G, Backend>(Taken{}))>;
  using P = typename Anatomy<G>::Product;
  // Clauses for 8-bit factors may have been written for simt, whose steps are smaller.
  if constexpr (!IsLegal<Front<Attempts>>::value && IsMultistage<Back<Taken>>::value &&
                Back<Rows>::family == backends::Family::simt && !Integer<typename P::Sum> &&
                !P::scaled && (bits_of<typename P::A> == 8 || bits_of<typename P::B> == 8)) {
    return LegalOrFirst<
        Joined<Attempts, decltype(detail::attempts_on<G, Backend>(Types<Back<Rows>>{}))>>{};
  } else {
    return Attempts{};
  }
}

/// The candidates of @p G on a GPU backend: those of the first row that fits. One that cannot run
/// without a workspace brings the next along, or under `invariant` gives way to it: two
/// instructions would not round alike.
template <class G, backends::Backend<typename Anatomy<G>::Product> Backend>
auto candidates_on() {
  using Is = Anatomy<G>;
  using Rows = Filtered<typename Backend::template Catalogue<typename Is::Product>, Fits, G>;
  if constexpr (!legal<typename LayoutRules<G>::Verdict>) {
    return Types<Forbidden<typename LayoutRules<G>::Verdict>>{};
  } else if constexpr (std::is_same_v<Rows, Types<>>) {
    return Types<Forbidden<errors::NoInstruction<Backend, typename Is::A::Element,
                                                 typename Is::B::Element, typename Is::Sum>>>{};
  } else {
    using Attempts = decltype(detail::legal_attempts<G, Backend, Rows>());
    if constexpr (Schedule<G>::template has<keys::Invariant>) {
      return typename Back<Attempts>::Candidates{};
    } else {
      return Joined<decltype(detail::candidates_in(Attempts{})),
                    decltype(detail::extras_on<G, Backend, Rows>())>{};
    }
  }
}

/// What @p G, which keeps the LanguageRules, becomes on @p Backend.
template <class G, class Backend>
struct Lowering : Lowered<decltype(candidates_on<G, Backend>())> {};

/// The backends that may run @p G: the one that it names, or else all.
template <class G, class Named = typename Schedule<G>::Backend>
using BackendsOf = std::conditional_t<std::is_void_v<Named>, Backends, Types<Named>>;

/// Whether @p Backend runs in some of the code in the set `Code::value`, and can honour @p G.
template <class Backend, class G, class Code>
struct Honours : std::conjunction<std::bool_constant<(Backend::runs_in & Code::value) != 0>,
                                  IsLegal<Lowering<G, Backend>>> {};

/// The newest backend that runs @p G in some of the @p Code, or void.
template <class G, Generations Code>
using BackendFor = Found<BackendsOf<G>, void, Honours, G, Constant<Code>>;

/// That some backend can honour @p G. If none can, the one that it most likely meant says why.
template <class G, class Named = typename Schedule<G>::Backend>
struct BackendRules : Lowering<G, Named> {};
/// @cond
template <class G>
struct BackendRules<G, void>
    : std::conditional_t<
          !std::is_void_v<BackendFor<G, ~0U>>, FirstError<>,
          Lowering<G, std::conditional_t<Schedule<G>::family == backends::Family::wgmma ||
                                             Schedule<G>::template has<keys::Cluster>,
                                         backends::Sm90, backends::Sm80>>> {};
/// @endcond

}  // namespace heddle::detail
