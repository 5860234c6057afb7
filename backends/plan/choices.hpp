/// @file
/// The parts of a Choice that every kernel makes in the same way.
#pragma once

#include <heddle/backends/plan/workspace.hpp>

#include <cmath>

namespace heddle::backends {

/// Whether @p plan can count the sizes and the items of @p choice.
inline bool can_count(const Plan& plan, const Choice& choice, const Extents& size) {
  const Index longest =
      most(most(size.m, size.n), most(size.k, size.batch * most(plan.a.parts, plan.b.parts)));
  return most(longest, choice.count(size)) < plan.count_limit;
}

/// Whether @p choice has the shared memory and the workspace that it needs.
inline bool has_room(const Plan& plan, const Choice& choice, const CallProfile& call) {
  return choice.shared_bytes <= call.shared_bytes && can_count(plan, choice, call.size) &&
         WorkspaceLayout::of(plan, choice, call).bytes() <= call.workspace_bytes;
}

/// Offers @p choice at the estimate of a @p Cost, if it has room.
///
/// Starting early saves a microsecond. But a few blocks for each SM would crowd onto those that are
/// free first, which costs a long kernel more than that.
template <class Cost>
void offer_if_room(const Plan& plan, Choice choice, const CallProfile& call, Offers& offers) {
  if (!has_room(plan, choice, call)) return;
  constexpr double brief = 20000;  // In clocks.
  const Index items = choice.count(call.typical(choice));
  const double clocks = Cost(plan, choice, call).clocks();
  choice.early = plan.blocks_per_sm == 1 || items >= Index{call.sms} * plan.blocks_per_sm ||
                 clocks < (items <= call.sms ? 2 * brief : brief);
  offers.take(choice, choice.early ? clocks : Cost(plan, choice, call).clocks());
}

/// Rows of items to take together: enough that a wave of blocks covers a square, in equal bands.
inline int band_for(const Choice& choice, const CallProfile& call) {
  if (call.request.band != 0) return call.request.band;
  const auto wave_side = static_cast<int>(std::sqrt(128.0 * 256 * call.sms));  // Of large tiles.
  if (call.request.groups == Grouping::rows)
    return most(wave_side / choice.tile.transposed(choice.exchanged).m, 1);
  const Index rows = choice.rows(call.size);
  return static_cast<int>(
      ceil_div(rows, ceil_div(rows, most(wave_side / (choice.tile.m * choice.cluster.m), 1))));
}

/// Calls @p visit with @p choice as it is, and with enough slices of k to give each SM a few
/// blocks.
template <class Visit>
void for_each_slicing(const Plan& plan, Choice choice, const CallProfile& call, Visit visit) {
  const Index tiles = choice.count(call.size) / choice.slices * choice.cluster.count();
  const int limit = call.request.fixed_slices() != 0 ? 0 : most_slices(call.size, plan);
  choice.band = band_for(choice, call);
  for (const int each : {0, 1, 2, 3, 4, 6, 8, 12, 16, 24}) {
    if (each > (plan.family == Family::wgmma ? 4 : 6 * plan.blocks_per_sm)) return;
    const auto slices = static_cast<int>(least(Index{each} * call.sms / tiles, limit));
    if (each > 0 && slices <= choice.slices) continue;
    choice.slices = most(choice.slices, slices);
    visit(choice);
  }
}

}  // namespace heddle::backends
