/// @file
/// Default stages on cards that have less shared memory than their backend's largest.
///
/// The number of stages is compiled into a main loop. So where a description has no `stages`, and
/// none of its tiles fits the smallest card with its default, the smallest is compiled once more.
#pragma once

#include <heddle/dsl/kernel_rules.hpp>

namespace heddle::detail {

/// The shared memory for a block on the smallest card that runs @p Backend: Turing has 64 KiB, and
/// the later cards that are not made for data centres have 99 KiB.
template <class Backend>
inline constexpr int least_shared_bytes =
    least(Backend::shared_bytes,
          (Backend::runs_in & only(Generation::sm75)) != 0
              ? 64 * 1024
              : ((Backend::runs_in & only(Generation::sm80)) != 0 ? 99 * 1024 : INT32_MAX));

/// The backends::Bundle @p Policies, offered only on cards with less than @p Bytes for a block.
template <class Policies, int Bytes>
struct OnlyBelow : Policies {
  /// Makes its offers, on such a card.
  static void offer(const backends::Plan& own, backends::Choice plainest,
                    const backends::CallProfile& call, backends::Offers& offers) {
    if (call.shared_bytes < Bytes) Policies::plan.offer(own, plainest, call, offers);
  }
  /// All of it as a value.
  static constexpr backends::Plan plan = [] {
    backends::Plan all = Policies::plan;
    all.offer = &offer;
    return all;
  }();
};

/// The Candidate @p Fewer, which stands in for one that needs @p Bytes.
template <class Fewer, int Bytes>
struct StandIn {
  using Verdict = Legal;                                    ///< No rule is broken.
  using Bundle = OnlyBelow<typename Fewer::Bundle, Bytes>;  ///< Its policies.
};

/// The list of the stand-in that a candidate needs, which is mostly empty.
template <class G, class Gpu, class Row, class Tile, bool General, class K>
auto stand_in_for(hana::basic_type<Candidate<Blueprint<G, Gpu, Row, Tile, General>, K>> full) {
  using Full = typename decltype(full)::type;
  constexpr int room = least_shared_bytes<Gpu>;
  if constexpr (Schedule<G>::template has<keys::Stages> || !IsLegal<Full>::value) {
    return Types<>{};
  } else if constexpr (constexpr backends::Plan plan = Full::Bundle::plan;
                       plan.shared_bytes <= room || plan.stages * room < plan.shared_bytes) {
    return Types<>{};
  } else {
    constexpr int stages = plan.stages * room / plan.shared_bytes;
    using Fewer = Candidate<Blueprint<G, Gpu, Row, Tile, General, stages>, K>;
    return std::conditional_t<IsLegal<Fewer>::value, Types<StandIn<Fewer, plan.shared_bytes>>,
                              Types<>>{};
  }
}

/// @p Candidates, of which the last is the smallest, and any stand-in for that.
template <class Candidates>
using WithStandIn =
    Joined<Candidates, decltype(detail::stand_in_for(hana::basic_type<Back<Candidates>>{}))>;

}  // namespace heddle::detail
