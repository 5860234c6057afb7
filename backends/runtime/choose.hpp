/// @file
/// Picks the kernel, the tile and the slices for one call.
#pragma once

#include <heddle/backends/runtime/cost_model.hpp>
#include <heddle/core/status.hpp>

namespace heddle::backends {

/// The way to run plan number @p number that needs the least: its own tile, and no more slices or
/// copies than it must have.
inline Choice plainest(Plans plans, int number, const Situation& situation) {
  const Plan& plan = plans.first[number];
  const bool reads = situation.size.k > 0;
  Choice choice;
  choice.plan = number;
  choice.tile = plan.tile;
  choice.stages = plan.stages;
  choice.shared_bytes = plan.shared_bytes;
  choice.slices = most(situation.request.slices, 1);
  choice.copy_a = reads && situation.a.meets < plan.a.need;
  choice.copy_b = reads && situation.b.meets < plan.b.need;
  return choice;
}

/// Whether @p plan can count all of @p choice. With TMA it has 32 bits, and needs room for a tile
/// past the edge and a wave past the last.
inline bool can_count(const Plan& plan, const Choice& choice, const Extents& size) {
  const Index longest =
      most(most(size.m, size.n), most(size.k, size.batch * most(plan.a.parts, plan.b.parts)));
  return !plan.uses_tma() || most(longest, choice.cut().count(size)) < INT32_MAX - (1 << 16);
}

/// Rows of tiles to take together: enough that a wave of blocks covers a square, in equal bands.
inline int band_for(const Choice& choice, const Situation& situation) {
  if (situation.request.band != 0) return situation.request.band;
  const int height = choice.tile.m * choice.cluster.m;
  const Index rows = ceil_div(situation.size.m, height);
  return static_cast<int>(ceil_div(rows, ceil_div(rows, most(2048 / height, 1))));
}

/// How many columns of @p choice's items can be narrower, if the blocks that would idle in the last
/// wave take what those leave over. It is 0 unless that spares every block a wide tile.
inline int narrow_for(const Choice& choice, const Situation& situation) {
  const Extents& size = situation.size;
  const Cut cut = choice.cut();
  const Index clusters = situation.sms / choice.cluster.count();
  const Index waves = ceil_div(cut.count(size), clusters);
  const Index columns = waves * clusters / cut.rows(size);
  const Index narrow = (columns * cut.item.n - size.n) / (cut.item.n - cut.narrow_n);
  const bool pays = size.batch == 1 && cut.narrow_n > 0 && narrow < columns &&
                    narrow * cut.rows(size) <= INT32_MAX &&
                    ceil_div((columns - narrow) * cut.rows(size), clusters) < waves;
  return pays ? static_cast<int>(narrow) : 0;
}

/// Calls @p visit with @p choice, for each number of slices that is worth a look and has room.
template <class Visit>
void for_each_slicing(const Plan& plan, Choice choice, const Situation& situation, Visit& visit) {
  const Extents& size = situation.size;
  const Index tiles = choice.cut().count(size) / choice.slices * choice.cluster.count();
  const int limit = situation.request.slices != 0 ? 0 : most_slices(size, plan.sum_bytes);
  for (int waves = 0; waves <= 4; ++waves) {
    const auto slices = static_cast<int>(least(Index{waves} * situation.sms / tiles, limit));
    if (waves > 0 && slices <= choice.slices) continue;
    choice.slices = most(choice.slices, slices);
    if (plan.lay_out != nullptr) plan.lay_out(choice, situation);
    if (choice.shared_bytes <= situation.shared_bytes && can_count(plan, choice, size) &&
        WorkspaceLayout::of(plan, choice, situation).bytes() <= situation.workspace_bytes) {
      visit(choice);
      if (!plan.fitted || choice.slices > 1) continue;
      Choice filled = choice;
      filled.stagger = 0;  // A full last wave leaves no time to start late.
      filled.narrow = narrow_for(choice, situation);
      if (filled.narrow > 0) visit(filled);
    }
  }
}

/// Calls @p visit with every Choice that can run in @p situation.
template <class Visit>
void for_each_choice(Plans plans, const Situation& situation, Visit visit) {
  const Request& request = situation.request;
  for (int number = 0; number < plans.count; ++number) {
    const Plan& plan = plans.first[number];
    Choice choice = plainest(plans, number, situation);
    if ((choice.copy_a && !may_copy(plan, plan.a, request.aligned)) ||
        (choice.copy_b && !may_copy(plan, plan.b, request.aligned)))
      continue;
    // Only TMA can share a load. Blocks that take turns cannot move in step with others.
    const bool shares = plan.uses_tma() && !request.serial;
    for (const Shape cluster : {Shape{1, 1, 1}, Shape{2, 1, 1}, Shape{1, 2, 1}, Shape{2, 2, 1}}) {
      const bool pinned =
          shares && request.cluster.m != 0 && request.cluster.count() <= situation.sms;
      if (pinned ? cluster != request.cluster
                 : cluster.count() > least(shares ? 2 : 1, situation.sms))
        continue;
      choice.cluster = cluster;
      choice.band = band_for(choice, situation);
      for (choice.tile.n = plan.fitted ? width_step : plan.tile.n; choice.tile.n <= plan.tile.n;
           choice.tile.n += width_step) {
        for_each_slicing(plan, choice, situation, visit);
      }
    }
  }
}

/// How much time it would be worth to avoid @p choice's rounding errors, as a factor.
///
/// The variance of a sum's error goes with k over the square of its slices. SGEMM's error is low
/// where the output is thin and k is long, and split floats must be sliced to match it there.
inline double inaccuracy_of(const Choice& choice, const Situation& situation) {
  const Index slices = choice.slices;
  return situation.request.splits && situation.size.k > 4096 * slices * slices ? 1.15 : 1;
}

/// The Choice that the CostModel finds fastest, given its inaccuracy. Each thread remembers its
/// last few dozen.
/// @ingroup common
[[gnu::noinline]] inline Choice choose(Plans plans, const Situation& situation) {
  struct Memory {
    const Plan* plans = nullptr;
    Situation situation{};
    Choice choice;
  };
  thread_local Memory memories[64];
  const Extents& size = situation.size;
  auto hash = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(plans.first));
  for (const Index value : {size.m, size.n, size.k, size.batch}) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15;
  }
  Memory& memory = memories[hash >> 58];
  if (memory.plans == plans.first && memory.situation == situation) return memory.choice;

  memory = {plans.first, situation, Choice{}};
  double lowest = 0;
  for_each_choice(plans, situation, [&](const Choice& choice) {
    const double clocks = CostModel(plans.first[choice.plan], choice, situation).clocks() *
                          inaccuracy_of(choice, situation);
    if (memory.choice.plan < 0 || clocks < lowest) {
      lowest = clocks;
      memory.choice = choice;
    }
  });
  return memory.choice;
}

/// The refusal for a @p situation in which none of @p plans can run.
[[gnu::cold]] inline Status why_none_runs(Plans plans, const Situation& situation) {
  bool counts = false;
  int shared_bytes = INT32_MAX;
  Index workspace_bytes = INT64_MAX;
  for (int number = 0; number < plans.count; ++number) {
    const Plan& plan = plans.first[number];
    counts = counts || can_count(plan, plainest(plans, number, situation), situation.size);
    shared_bytes = least(shared_bytes, plan.shared_bytes);
    if (plan.shared_bytes > situation.shared_bytes) continue;
    workspace_bytes =
        least(workspace_bytes,
              WorkspaceLayout::of(plan, plainest(plans, number, situation), situation).bytes());
  }
  if (!counts) {
    return refuse(StatusCode::invalid_problem,
                  {"`wgmma` on split floats counts sizes and tiles in 32 bits, and this problem "
                   "has more: leave `wgmma` and `cluster` out"});
  }
  if (shared_bytes > situation.shared_bytes) {
    return refuse(StatusCode::unsupported_device,
                  {"the kernel needs ", shared_bytes,
                   " bytes of shared memory, but this device gives a block ",
                   situation.shared_bytes, ": choose a smaller `tile` or fewer `stages`"});
  }
  const Request& request = situation.request;
  const char* clause = request.slices <= 1 ? "splitting floats for `wgmma`"
                                           : (request.serial ? "`split_k_serial`" : "`split_k`");
  return refuse(StatusCode::workspace_too_small,
                {"`workspace`: it has ", situation.workspace_bytes, " bytes, but ", clause,
                 " needs ", workspace_bytes, ": ask workspace_bytes()"});
}

}  // namespace heddle::backends
