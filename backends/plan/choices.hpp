/// @file
/// The parts of a Choice that every kernel makes in the same way.
#pragma once

#include <heddle/backends/plan/workspace.hpp>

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

/// Rows of items to take together: enough that a wave of blocks covers a square, in equal bands.
inline int band_for(const Choice& choice, const CallProfile& call) {
  if (call.request.band != 0) return call.request.band;
  constexpr int wave_side = 2048;  // The side of a square of about 130 large tiles.
  const Index rows = choice.rows(call.size);
  return static_cast<int>(
      ceil_div(rows, ceil_div(rows, most(wave_side / (choice.tile.m * choice.cluster.m), 1))));
}

/// Calls @p visit with @p choice as it is, and with enough slices of k to fill 1 to 4 waves.
template <class Visit>
void for_each_slicing(const Plan& plan, Choice choice, const CallProfile& call, Visit visit) {
  const Index tiles = choice.count(call.size) / choice.slices * choice.cluster.count();
  const int limit = call.request.fixed_slices() != 0 ? 0 : most_slices(call.size, plan.sum_bytes);
  choice.band = band_for(choice, call);
  for (int waves = 0; waves <= 4; ++waves) {
    const auto slices = static_cast<int>(least(Index{waves} * call.sms / tiles, limit));
    if (waves > 0 && slices <= choice.slices) continue;
    choice.slices = most(choice.slices, slices);
    visit(choice);
  }
}

}  // namespace heddle::backends
