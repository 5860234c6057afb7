/// @file
/// From a description to the policy classes of the kernels that it compiles.
///
/// The backend's catalogue is filtered by the types and the clauses. The first row that is left is
/// tried on the pinned tile, or on each of its default tiles, and the legal ones are kept.
#pragma once

#include <heddle/backends/host/host.hpp>
#include <heddle/backends/sm70/sm70.hpp>
#include <heddle/backends/sm75/sm75.hpp>
#include <heddle/backends/sm80/sm80.hpp>
#include <heddle/backends/sm90/sm90.hpp>
#include <heddle/dsl/kernel_rules.hpp>
#include <heddle/dsl/rules.hpp>

namespace heddle {
namespace detail {

/// The rows of a catalogue, which is a TypeList of TypeList.
template <class... Rows>
Types<Rows...> rows_of(TypeList<Rows...> /*section*/);
/// The rows of all @p Sections.
template <class... Sections>
Joined<decltype(rows_of(Sections{}))...> catalogue_rows(TypeList<Sections...> /*catalogue*/);

/// The first of some Types.
template <class List>
using Front = typename std::remove_cvref_t<decltype(hana::at_c<0>(List{}))>::type;

/// Whether a Candidate breaks no rule.
template <class C>
struct IsLegal : std::bool_constant<legal<typename C::Verdict>> {};

/// The policies of each of @p Candidates.
template <class... Candidates>
Types<typename Candidates::Bundle...> bundles_of(
    hana::basic_tuple<hana::basic_type<Candidates>...> /*candidates*/);

/// The kernels of one catalogue @p Row for @p G, or the rule that forbids them.
template <class G, class Backend, class Row>
class RowLowering {
  using S = Schedule<G>;
  static constexpr backends::Shape pinned = S::geometry(Anatomy<G>::transposed).tile;

  // The candidate on default tile number I, or the general one's for -1. A pinned tile is the only
  // one.
  static constexpr backends::Shape tile_at(int i) {
    if (pinned.m != 0) return pinned;
    return i < 0 ? Row::tiles.general : Row::tiles.direct[i];
  }
  template <int I, bool General>
  using At =
      Candidate<G, Backend, Row, backends::Dims<tile_at(I).m, tile_at(I).n, tile_at(I).k>, General>;
  template <bool General, int... Is>
  using Tried = Distinct<Types<At<tile_at(Is).m == 0 ? 0 : Is, General>...>>;
  using Direct = Filtered<Tried<false, 0, 1, 2>, IsLegal>;

  static constexpr auto lower() {
    if constexpr (std::is_same_v<Direct, Types<>>) {
      return hana::basic_type<typename At<0, false>::Verdict*>{};
    } else {
      // The general kernel takes the calls that the direct ones can take only with a workspace.
      constexpr backends::Plan plan = Front<Direct>::Bundle::plan;
      constexpr auto met = S::template has<keys::Aligned> ? backends::OperandRequirement::alignment
                                                          : backends::OperandRequirement::nothing;
      if constexpr (Row::needs_workspace || most(plan.a.requirement, plan.b.requirement) <= met) {
        return decltype(bundles_of(Direct{})){};
      } else if constexpr (IsLegal<At<-1, true>>::value) {
        return Joined<decltype(bundles_of(Direct{})), Types<typename At<-1, true>::Bundle>>{};
      } else {
        using Others = Filtered<Tried<true, 2, 1, 0>, IsLegal>;
        if constexpr (std::is_same_v<Others, Types<>>) {
          return hana::basic_type<typename At<-1, true>::Verdict*>{};
        } else {
          return Joined<decltype(bundles_of(Direct{})), Types<typename Front<Others>::Bundle>>{};
        }
      }
    }
  }

 public:
  /// The Types of the kernels' policies, or the `basic_type` of a pointer to the error.
  using Outcome = decltype(lower());
};

/// The `Verdict` and the `Bundles` in the @p Outcome of a RowLowering.
template <class Outcome>
struct Lowered;
/// No kernel, and why.
template <class Error>
struct Lowered<hana::basic_type<Error*>> {
  using Verdict = Error;  ///< The broken rule.
};
/// Some kernels.
template <class... Ps>
struct Lowered<hana::basic_tuple<hana::basic_type<Ps>...>> {
  using Verdict = Legal;                                   ///< No rule is broken.
  using Bundles = TypeList<Ps...>;                         ///< Their policies.
  using First = Front<Types<Ps...>>;                       ///< That of the largest direct kernel.
  static constexpr backends::Plan list[] = {Ps::plan...};  ///< Their plans.
  static constexpr backends::Plans plans{list, sizeof...(Ps)};  ///< The same, as a range.
};

/// The outcome of lowering @p G to the first of @p Row and @p Later rows. One that cannot run
/// without a workspace brings the next along.
template <class G, class Backend, class Row, class... Later>
constexpr auto lower_rows(
    hana::basic_tuple<hana::basic_type<Row>, hana::basic_type<Later>...> /*rows*/) {
  using Own = typename RowLowering<G, Backend, Row>::Outcome;
  if constexpr (Row::needs_workspace && sizeof...(Later) > 0) {
    using Next = decltype(lower_rows<G, Backend>(Types<Later...>{}));
    if constexpr (!legal<typename Lowered<Next>::Verdict>) {
      return Own{};
    } else if constexpr (!legal<typename Lowered<Own>::Verdict>) {
      return Next{};
    } else {
      return Joined<Own, Next>{};
    }
  } else {
    return Own{};
  }
}

/// Asks whether a catalogue's row can compute the product of @p G, in the way its clauses say.
template <class G>
struct Fits {
  /// The answer for @p Row.
  template <class Row>
  constexpr auto operator()(hana::basic_type<Row> /*row*/) const {
    using S = Schedule<G>;
    if constexpr (!Row::accepts ||
                  (S::family != backends::Family::any && S::family != Row::family)) {
      return hana::false_c;
    } else if constexpr (S::template has<keys::WmmaShape>) {
      return hana::bool_c<backends::shape_of<typename Row::Mma> ==
                          S::template shape<keys::WmmaShape>.transposed(Anatomy<G>::transposed)>;
    } else {
      return hana::true_c;
    }
  }
};

/// The outcome of lowering @p G to the GPU backend @p Backend.
template <class G, class Backend>
constexpr auto lower() {
  using Is = Anatomy<G>;
  using Rows = decltype(hana::filter(
      catalogue_rows(typename Backend::template Catalogue<typename Is::Product>{}), Fits<G>{}));
  if constexpr (!legal<typename LayoutRules<G>::Verdict>) {
    return hana::basic_type<typename LayoutRules<G>::Verdict*>{};
  } else if constexpr (std::is_same_v<Rows, Types<>>) {
    return hana::basic_type<errors::NoInstruction<Backend, typename Is::A::Element,
                                                  typename Is::B::Element, typename Is::Sum>*>{};
  } else {
    return decltype(lower_rows<G, Backend>(Rows{})){};
  }
}

/// What @p G, which keeps the LanguageRules, becomes on @p Backend.
template <class G, class Backend>
struct Lowering : Lowered<decltype(lower<G, Backend>())> {};
/// The CPU takes everything.
template <class G>
struct Lowering<G, backends::Host> {
  using Verdict = Legal;                                           ///< No rule is broken.
  using First = backends::HostGemm<typename Anatomy<G>::Product>;  ///< What computes it.
};

/// Asks whether code of generation @p Code runs a backend, and the backend can honour @p G.
template <class G, Generation Code>
struct Honours {
  /// The answer for @p Backend.
  template <class Backend>
  constexpr auto operator()(hana::basic_type<Backend> /*backend*/) const {
    if constexpr (Backend::generation <= Code &&
                  OneOf<typename Schedule<G>::Backend, void, Backend>) {
      return hana::bool_c<legal<typename Lowering<G, Backend>::Verdict>>;
    } else {
      return hana::false_c;
    }
  }
};

/// The newest backend that runs @p G in code of generation @p Code, or void.
template <class G, Generation Code>
using BackendFor = typename std::remove_cvref_t<
    decltype(hana::find_if(Types<backends::Sm90, backends::Sm80, backends::Sm75, backends::Sm70>{},
                           Honours<G, Code>{})
                 .value_or(hana::basic_type<void>{}))>::type;

/// That some backend can honour @p G. If none can, the one that it most likely meant says why.
template <class G, class Named = typename Schedule<G>::Backend>
struct BackendRules : Lowering<G, Named> {};
/// @cond
template <class G>
struct BackendRules<G, void>
    : std::conditional_t<
          !std::is_void_v<BackendFor<G, Generation::sm90>>, FirstError<>,
          Lowering<G, std::conditional_t<Schedule<G>::family == backends::Family::wgmma ||
                                             Schedule<G>::template has<keys::Cluster>,
                                         backends::Sm90, backends::Sm80>>> {};
/// @endcond

/// The first rule that the description @p G breaks, or Legal.
template <class G>
using VerdictOn = typename InTurn<LanguageRules<G>, Later<BackendRules, G>>::Verdict;

/// The backend that @p T names: itself, or that of a backend clause.
template <class T>
struct BackendIn : std::type_identity<T> {};
/// That of a clause.
template <class Backend>
struct BackendIn<Clause<keys::Backend, Backend>> : std::type_identity<Backend> {};

}  // namespace detail

/// @addtogroup running
/// @{

/// Whether a description of type @p G breaks no rule, on some backend. It never fails to compile,
/// and does not depend on the architectures that are being built for.
template <class G>
inline constexpr bool supported_v = detail::legal<detail::VerdictOn<std::remove_cvref_t<G>>>;

/// Whether a description breaks no rule: `supported_v` of its type.
template <class G>
constexpr bool supported(const G& /*description*/) {
  return supported_v<G>;
}

/// The policy classes that a supported description of type @p G lowers to on @p Backend, which is
/// `backends::Sm80` or `decltype(sm80)`. Of several kernels, it names the one with the largest
/// tile.
template <class G, class Backend>
using lowered_t = typename detail::Lowering<
    std::remove_cvref_t<G>, typename detail::BackendIn<std::remove_cvref_t<Backend>>::type>::First;

/// @}

}  // namespace heddle
