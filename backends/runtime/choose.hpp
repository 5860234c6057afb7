/// @file
/// Picks the kernel, the tile and the slices for one call.
#pragma once

#include <heddle/backends/plan/choices.hpp>
#include <heddle/core/status.hpp>

namespace heddle::backends {

/// The way to run plan number @p number that needs the least: its own tile, and no more slices or
/// copies than it must have.
[[gnu::noinline]] inline Choice plainest(Plans plans, int number, const CallProfile& call) {
  const Plan& plan = plans.first[number];
  Choice choice;
  choice.plan = number;
  choice.tile = plan.tile;
  choice.exchanged = plan.exchanged;
  choice.stages = plan.stages;
  choice.shared_bytes = plan.shared_bytes;
  choice.slices = most(call.request.slices, 1);
  for (int i = 0; i < most_factors; ++i)
    choice.copies[i] = call.reads(i) && call.factor(i).meets < plan.factor(i).requirement;
  return choice;
}

/// Has each of @p plans make its @p offers for @p call.
inline void collect_offers(Plans plans, const CallProfile& call, Offers& offers) {
  for (int number = 0; number < plans.count; ++number) {
    const Plan& plan = plans.first[number];
    const Choice choice = plainest(plans, number, call);
    bool possible = true;
    for (int i = 0; i < most_factors; ++i) {
      const FactorPlan& factor = plan.factor(i);
      possible &= !choice.copies[i] || may_copy(plan, factor, call.request.aligned);
      possible &=
          factor.requirement == OperandRequirement::nothing || !call.request.cuts_lines(i, factor);
    }
    if (possible) plan.offer(plan, choice, call, offers);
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

/// Keeps the fastest offer, given its inaccuracy.
struct BestOffer final : Offers {
  const CallProfile& call;  ///< The call.
  Choice best;              ///< The best so far.
  double lowest = 0;        ///< Its cost.

  /// Has no offer yet for @p profile.
  explicit BestOffer(const CallProfile& profile) : call(profile) {}

  void take(const Choice& choice, double clocks) override {
    clocks *= inaccuracy_of(choice, call);
    if (best.plan >= 0 && clocks >= lowest) return;
    lowest = clocks;
    best = choice;
  }
};

/// The BestOffer of @p plans for @p call. Each thread remembers its last few dozen.
/// @ingroup runtime
[[gnu::noinline]] inline Choice choose(Plans plans, const CallProfile& call) {
  struct Memory {
    const Plan* plans = nullptr;
    CallProfile call{};
    Choice choice;
  };
  thread_local Memory memories[64];
  const Extents& size = call.size;
  if (size.m == 0 || size.n == 0) {  // Reductions over nothing need only their last pass.
    Choice nothing = plainest(plans, 0, call);
    nothing.slices = 1;
    return nothing;
  }
  auto hash = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(plans.first));
  for (const Index value : {size.m, size.n, size.k, size.batch, call.workspace_bytes}) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) *
           0x9E3779B97F4A7C15;  // 2^64 over the golden ratio.
  }
  Memory& memory = memories[hash >> 58];
  if (memory.plans == plans.first && memory.call == call) return memory.choice;

  BestOffer offers(call);
  collect_offers(plans, call, offers);
  memory = {plans.first, call, offers.best};
  return memory.choice;
}

/// The refusal for a @p call in which none of @p plans can run.
[[gnu::cold]] inline Status why_none_runs(Plans plans, const CallProfile& call) {
  if (call.size.k > 0 && call.has_unaligned_vector()) {
    return refuse(StatusCode::misaligned,
                  {"`aligned<16>` promises multiples of 16 bytes, but a factor's ld is 1. Only the "
                   "thin kernel reads that, and other clauses leave it out"});
  }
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
  const bool decodes = plans.first->decodes && plans.first[plans.count - 1].family == Family::wgmma;
  if (!counts) {
    return refuse(StatusCode::invalid_problem,
                  {"`wgmma` on ", decodes ? "narrow or scaled factors" : "split floats",
                   " counts sizes and tiles in 32 bits, and this problem "
                   "has more: leave `wgmma` and `cluster` out"});
  }
  if (shared_bytes > call.shared_bytes) {
    return refuse(StatusCode::unsupported_device,
                  {"the kernel needs ", shared_bytes,
                   " bytes of shared memory, but this device gives a block ", call.shared_bytes,
                   ": choose a smaller `tile` or fewer `stages`"});
  }
  const Request& request = call.request;
  CallProfile roomy = call;
  roomy.workspace_bytes = too_many - 1;
  if (decodes && choose(plans, roomy).plan < 0) {
    return refuse(
        StatusCode::misaligned,
        {"`wgmma` on a narrow factor moves the matrices of the expression by TMA alone, so "
         "their lines must be whole multiples of 16 bytes, aligned, and in no "
         "`pointer_array`: leave `wgmma` out"});
  }
  const char* copying = decodes ? "copying a factor for `wgmma`" : "splitting floats for `wgmma`";
  const char* clause =
      request.slices <= 1 ? copying : (request.serial ? "`split_k_serial`" : "`split_k`");
  if (request.folds.any()) clause = "a reduction";
  return too_little_workspace(call.workspace_bytes, clause, workspace_bytes);
}

}  // namespace heddle::backends
