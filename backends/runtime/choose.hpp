/// @file
/// Picks the kernel, the tile and the slices for one call.
#pragma once

#include <heddle/backends/plan/cost_model.hpp>
#include <heddle/core/status.hpp>

namespace heddle::backends {

/// The way to run plan number @p number that needs the least: its own tile, and no more slices or
/// copies than it must have.
inline Choice plainest(Plans plans, int number, const CallProfile& call) {
  const Plan& plan = plans.first[number];
  const bool reads = call.size.k > 0;
  Choice choice;
  choice.plan = number;
  choice.tile = plan.tile;
  choice.stages = plan.stages;
  choice.shared_bytes = plan.shared_bytes;
  choice.slices = most(call.request.slices, 1);
  choice.copy_a = reads && call.a.meets < plan.a.requirement;
  choice.copy_b = reads && call.b.meets < plan.b.requirement;
  return choice;
}

/// Whether @p plan can count all of @p choice. With TMA it has 32 bits, and needs room for a tile
/// past the edge and a wave past the last.
inline bool can_count(const Plan& plan, const Choice& choice, const Extents& size) {
  const Index longest =
      most(most(size.m, size.n), most(size.k, size.batch * most(plan.a.parts, plan.b.parts)));
  return !plan.uses_tma() || most(longest, choice.tiling().count(size)) < INT32_MAX - (1 << 16);
}

/// Rows of tiles to take together: enough that a wave of blocks covers a square, in equal bands.
inline int band_for(const Choice& choice, const CallProfile& call) {
  if (call.request.band != 0) return call.request.band;
  const int height = choice.tile.m * choice.cluster.m;
  const Index rows = ceil_div(call.size.m, height);
  return static_cast<int>(ceil_div(rows, ceil_div(rows, most(2048 / height, 1))));
}

/// How many columns of @p choice's items can be narrower, if the blocks that would idle in the last
/// wave take what those leave over. It is 0 unless that spares every block a wide tile.
inline int narrow_for(const Choice& choice, const CallProfile& call) {
  const Extents& size = call.size;
  const Tiling tiling = choice.tiling();
  const Index clusters = call.sms / choice.cluster.count();
  const Index waves = ceil_div(tiling.count(size), clusters);
  const Index columns = waves * clusters / tiling.rows(size);
  const Index narrow = (columns * tiling.item.n - size.n) / (tiling.item.n - tiling.narrow_n);
  const bool pays = size.batch == 1 && tiling.narrow_n > 0 && narrow < columns &&
                    narrow * tiling.rows(size) <= INT32_MAX &&
                    ceil_div((columns - narrow) * tiling.rows(size), clusters) < waves;
  return pays ? static_cast<int>(narrow) : 0;
}

/// Calls @p visit with @p choice, for each number of slices that is worth a look and has room.
template <class Visit>
void for_each_slicing(const Plan& plan, Choice choice, const CallProfile& call, Visit& visit) {
  const Extents& size = call.size;
  const Index tiles = choice.tiling().count(size) / choice.slices * choice.cluster.count();
  const int limit = call.request.slices != 0 ? 0 : most_slices(size, plan.sum_bytes);
  for (int waves = 0; waves <= 4; ++waves) {
    const auto slices = static_cast<int>(least(Index{waves} * call.sms / tiles, limit));
    if (waves > 0 && slices <= choice.slices) continue;
    choice.slices = most(choice.slices, slices);
    if (plan.lay_out != nullptr) plan.lay_out(choice, call);
    if (choice.shared_bytes <= call.shared_bytes && can_count(plan, choice, size) &&
        WorkspaceLayout::of(plan, choice, call).bytes() <= call.workspace_bytes) {
      visit(choice);
      if (!plan.fitted || choice.slices > 1) continue;
      Choice filled = choice;
      filled.stagger = 0;  // A full last wave leaves no time to start late.
      filled.narrow = narrow_for(choice, call);
      if (filled.narrow > 0) visit(filled);
    }
  }
}

/// Calls @p visit with every Choice that can run in @p call.
template <class Visit>
void for_each_choice(Plans plans, const CallProfile& call, Visit visit) {
  const Request& request = call.request;
  for (int number = 0; number < plans.count; ++number) {
    const Plan& plan = plans.first[number];
    Choice choice = plainest(plans, number, call);
    if ((choice.copy_a && !may_copy(plan, plan.a, request.aligned)) ||
        (choice.copy_b && !may_copy(plan, plan.b, request.aligned)))
      continue;
    // Only TMA can share a load. Blocks that take turns cannot move in step with others.
    const bool shares = plan.uses_tma() && !request.serial;
    for (const Shape cluster : {Shape{1, 1, 1}, Shape{2, 1, 1}, Shape{1, 2, 1}, Shape{2, 2, 1}}) {
      const bool pinned = shares && request.cluster.m != 0 && request.cluster.count() <= call.sms;
      if (pinned ? cluster != request.cluster : cluster.count() > least(shares ? 2 : 1, call.sms))
        continue;
      choice.cluster = cluster;
      choice.band = band_for(choice, call);
      for (choice.tile.n = plan.fitted ? width_step : plan.tile.n; choice.tile.n <= plan.tile.n;
           choice.tile.n += width_step) {
        for_each_slicing(plan, choice, call, visit);
      }
    }
  }
}

/// How much time it would be worth to avoid @p choice's rounding errors, as a factor.
///
/// The variance of a sum's error goes with k over the square of its slices. SGEMM's error is low
/// where the output is thin and k is long, and split floats must be sliced to match it there.
inline double inaccuracy_of(const Choice& choice, const CallProfile& call) {
  const Index slices = choice.slices;
  return call.request.splits && call.size.k > 4096 * slices * slices ? 1.15 : 1;
}

/// The Choice that the CostModel finds fastest, given its inaccuracy. Each thread remembers its
/// last few dozen.
/// @ingroup runtime
[[gnu::noinline]] inline Choice choose(Plans plans, const CallProfile& call) {
  struct Memory {
    const Plan* plans = nullptr;
    CallProfile call{};
    Choice choice;
  };
  thread_local Memory memories[64];
  const Extents& size = call.size;
  auto hash = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(plans.first));
  for (const Index value : {size.m, size.n, size.k, size.batch}) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15;
  }
  Memory& memory = memories[hash >> 58];
  if (memory.plans == plans.first && memory.call == call) return memory.choice;

  memory = {plans.first, call, Choice{}};
  double lowest = 0;
  for_each_choice(plans, call, [&](const Choice& choice) {
    const double clocks =
        CostModel(plans.first[choice.plan], choice, call).clocks() * inaccuracy_of(choice, call);
    if (memory.choice.plan < 0 || clocks < lowest) {
      lowest = clocks;
      memory.choice = choice;
    }
  });
  return memory.choice;
}

/// The refusal for a @p call in which none of @p plans can run.
[[gnu::cold]] inline Status why_none_runs(Plans plans, const CallProfile& call) {
  bool counts = false;
  int shared_bytes = INT32_MAX;
  Index workspace_bytes = INT64_MAX;
  for (int number = 0; number < plans.count; ++number) {
    const Plan& plan = plans.first[number];
    counts = counts || can_count(plan, plainest(plans, number, call), call.size);
    shared_bytes = least(shared_bytes, plan.shared_bytes);
    if (plan.shared_bytes > call.shared_bytes) continue;
    workspace_bytes = least(workspace_bytes,
                            WorkspaceLayout::of(plan, plainest(plans, number, call), call).bytes());
  }
  if (!counts) {
    return refuse(StatusCode::invalid_problem,
                  {"`wgmma` on split floats counts sizes and tiles in 32 bits, and this problem "
                   "has more: leave `wgmma` and `cluster` out"});
  }
  if (shared_bytes > call.shared_bytes) {
    return refuse(StatusCode::unsupported_device,
                  {"the kernel needs ", shared_bytes,
                   " bytes of shared memory, but this device gives a block ", call.shared_bytes,
                   ": choose a smaller `tile` or fewer `stages`"});
  }
  const Request& request = call.request;
  const char* clause = request.slices <= 1 ? "splitting floats for `wgmma`"
                                           : (request.serial ? "`split_k_serial`" : "`split_k`");
  return refuse(StatusCode::workspace_too_small,
                {"`workspace`: it has ", call.workspace_bytes, " bytes, but ", clause, " needs ",
                 workspace_bytes, ": ask workspace_bytes()"});
}

}  // namespace heddle::backends
