/// @file
/// The ways in which Hopper's kernel can run a call, and what each costs.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/plan/choices.hpp>
#include <heddle/backends/plan/cost_model.hpp>

namespace heddle::backends::pipeline {

/// How many columns of @p choice's items can be narrower, if the blocks that would idle in the last
/// wave take what those leave over. It is 0 unless that spares every block a wide tile.
inline int narrow_for(const Choice& choice, const CallProfile& call) {
  const Extents& size = call.size;
  const Index rows = choice.rows(size);
  const Index clusters = call.sms / choice.cluster.count();
  const Index waves = ceil_div(choice.count(size), clusters);
  const Index columns = waves * clusters / rows;
  const Index narrow =
      (columns * choice.tile.n * choice.cluster.n - size.n) / (width_step * choice.cluster.n);
  const bool pays = size.batch == 1 && choice.tile.n > width_step && narrow < columns &&
                    narrow * rows <= INT32_MAX &&
                    ceil_div((columns - narrow) * rows, clusters) < waves;
  return pays ? static_cast<int>(narrow) : 0;
}

/// What clusters, TMA's boxes and the loading warpgroups add to the CostModel, as fitted with it.
inline Overheads overheads_of(const Plan& plan, const Choice& choice, const CallProfile& call,
                              int stagger) {
  const bool gathers = plan.a.requirement == OperandRequirement::nothing;
  const int width = choice.tile.n;
  // A right factor whose lines run along n comes in boxes of 64 columns. Other widths load more
  // than they use, and start within lines of L2.
  const bool whole_boxes =
      gathers || plan.b.along_k || width >= call.size.n || (width % 64 == 0 && choice.narrow == 0);
  return {.launch = (choice.cluster.m == 1 ? 0 : (choice.tile.m <= 64 ? 1900 : 400)) +
                    (choice.cluster.n == 1 ? 0 : 480) + 0.5 * stagger * call.sms,
          .b_traffic = whole_boxes ? 1 : 1.7 * round_up(width, 64) / width,
          .unaligned_a = gathers ? 1.0 / 17 : 0,
          .unaligned_b = gathers ? 1.0 / 17 : 0,
          .input_gain = stagger > 0 ? 2.0 : 1.0};
}

/// Offers @p plan in each cluster, width and number of slices that is worth a look.
inline void offer(const Plan& plan, Choice plainest, const CallProfile& call, Offers& offers) {
  const auto bid = [&](Choice choice) {
    const BlockLayout layout = lay_out(plan, choice, call);
    choice.stages = layout.stages;
    choice.shared_bytes = layout.bytes();
    if (!has_room(plan, choice, call)) return false;
    offers.take(
        choice,
        CostModel(plan, choice, call, overheads_of(plan, choice, call, layout.stagger)).clocks());
    return true;
  };
  // Only TMA can multicast. Blocks that take turns cannot move in step with others.
  const Request& request = call.request;
  const bool shares = plan.a.requirement != OperandRequirement::nothing && !request.serial;
  const bool pinned = shares && request.cluster.m != 0 && request.cluster.count() <= call.sms;
  for (const Shape cluster : {Shape{1, 1, 1}, Shape{2, 1, 1}, Shape{1, 2, 1}, Shape{2, 2, 1}}) {
    if (pinned ? cluster != request.cluster : cluster.count() > least(shares ? 2 : 1, call.sms))
      continue;
    plainest.cluster = cluster;
    for (int width = plan.fitted ? width_step : plan.tile.n; width <= plan.tile.n;
         width += width_step) {
      plainest.tile.n = width;
      for_each_slicing(plan, plainest, call, [&](Choice choice) {
        if (!bid(choice) || !plan.fitted || choice.slices > 1) return;
        choice.narrow = narrow_for(choice, call);
        if (choice.narrow > 0) bid(choice);
      });
    }
  }
}

}  // namespace heddle::backends::pipeline
