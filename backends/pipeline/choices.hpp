/// @file
/// The ways in which Hopper's kernel can run a call, and what each costs.
#pragma once

#include <heddle/backends/pipeline/cluster_sum.hpp>
#include <heddle/backends/pipeline/cost.hpp>
#include <heddle/backends/pipeline/gather_cost.hpp>
#include <heddle/backends/pipeline/lay_out.hpp>
#include <heddle/backends/plan/choices.hpp>

namespace heddle::backends::pipeline {

/// How many columns of @p choice's items can be narrower, if the blocks that would idle in the last
/// wave take what those leave over. It is 0 unless that spares every block a wide tile.
inline int narrow_for(const Choice& choice, const CallProfile& call) {
  const Index rows = choice.rows(call.size);
  const Index clusters = call.room_for(choice.cluster.count());
  const Index waves = ceil_div(choice.count(call.size), clusters);
  const Index columns = waves * clusters / rows;
  const Index spare = columns * choice.tile.n * choice.cluster.n - choice.oriented(call.size).n;
  const Index narrow = spare / (choice.narrow_by * choice.cluster.n);
  const bool pays = call.size.batch == 1 && choice.tile.n > choice.narrow_by && narrow < columns &&
                    narrow * rows <= INT32_MAX &&
                    ceil_div((columns - narrow) * rows, clusters) < waves;
  return pays ? static_cast<int>(narrow) : 0;
}

/// Lists the ways in which one plan can run one call.
/// @ingroup pipeline
class Bidder {
 public:
  /// Makes the offers of @p plan for @p call to @p offers.
  Bidder(const Plan& plan, const CallProfile& call, Offers& offers)
      : plan_(plan), call_(call), offers_(offers) {}

  /// Offers @p choice in each height and cluster that is worth a look.
  void heights(Choice choice) const {
    // Only TMA can multicast. Blocks that take turns cannot move in step with others.
    const Request& request = call_.request;
    const bool multicasts = !gathers() && !plan_.a.indexed && !request.serial;
    const bool pinned =
        multicasts && request.cluster.m != 0 && call_.room_for(request.cluster.count()) > 0;
    for (; choice.tile.m >= (plan_.fitted ? wgmma_rows : plan_.tile.m);
         choice.tile.m -= wgmma_rows) {
      if (choice.tile.m < least(Index{floor_.m}, call_.size.m)) return;
      for (const Shape cluster : {Shape{1, 1, 1}, Shape{2, 1, 1}, Shape{1, 2, 1}, Shape{2, 2, 1}}) {
        const bool useful = call_.room_for(cluster.count()) > 0 &&
                            (cluster.m == 1 || choice.oriented(call_.size).m > choice.tile.m);
        // A group's rows seldom fill two tiles evenly.
        const bool splits_groups =
            request.groups == Grouping::rows && cluster.transposed(plan_.exchanged).m > 1;
        if (!pinned && splits_groups) continue;
        if (pinned ? cluster != request.cluster : cluster.count() > 1 && !(multicasts && useful))
          continue;
        choice.cluster = cluster;
        widths(choice);
      }
    }
  }

 private:
  [[nodiscard]] bool gathers() const { return plan_.a.requirement == OperandRequirement::nothing; }

  // Whether some tiles may be narrower than others, or shared out among a cluster.
  [[nodiscard]] bool divisible() const {
    return plan_.fitted && step_ == width_step && !call_.request.ends_in_kernel();
  }

  // A width is worth a look if it makes fewer columns of items than the one below it, or if its
  // rows are whole lines of L2. Narrow tiles are for filling the first wave alone.
  void widths(Choice choice) const {
    constexpr int whole_lines = 64;
    if (plan_.exchanged && call_.request.groups == Grouping::rows) {
      // Each tile narrows to its group. It is to hold most groups whole, and whole boxes.
      const Index wanted = 2 * ceil_div(call_.size.m, call_.size.batch);
      choice.tile.n =
          static_cast<int>(least(Index{plan_.tile.n < 64 ? plan_.tile.n : plan_.tile.n / 64 * 64},
                                 round_up(wanted, wanted < 64 ? 2 * width_step : 64)));
      return slicings(choice);
    }
    Index columns = 0;
    for (int width = plan_.fitted ? step_ : plan_.tile.n; width <= plan_.tile.n; width += step_) {
      if (width < least(Index{floor_.n}, call_.size.n)) continue;
      choice.tile.n = width;
      const bool fewer = choice.columns(call_.size) != columns;
      columns = choice.columns(call_.size);
      const bool crowded = plan_.fitted && plan_.stages == 0 && width < whole_lines &&
                           columns > 1 &&
                           choice.count(call_.size) > call_.room_for(choice.cluster.count());
      if ((fewer || (width % whole_lines == 0 && columns > 1)) && !crowded) slicings(choice);
    }
  }

  void slicings(Choice choice) const {
    for_each_slicing(plan_, choice, call_, [&](Choice sliced) {
      // Twins on the right are multiplied at the full width, also in a narrow tile.
      const bool twins = (plan_.exchanged ? plan_.lefts() : plan_.rights()) == 2;
      if (!bid(sliced) || !divisible() || twins || sliced.slices > 1) return;
      // Squares of a factor whose lines do not run along k must start on lines of L2.
      if (!(plan_.exchanged ? plan_.a : plan_.b).along_k && sliced.tile.n % 64 == 0)
        sliced.narrow_by = 64;
      sliced.narrow = narrow_for(sliced, call_);
      if (sliced.narrow > 0) bid(sliced);
    });
    if (!divisible() || call_.request.fixed_slices() != 0) return;
    const Index items = choice.count(call_.size);
    const Index most_slices =
        least(ceil_div(call_.size.k, choice.tile.k) / 2, most_in_cluster / choice.cluster.count());
    choice.band = band_for(choice, call_);
    while (++choice.slices <= most_slices) {
      choice.cluster.k = choice.slices;
      if (items > call_.room_for(choice.cluster.count())) return;
      bid(choice);
    }
  }

  // Offers a `choice` if it can run, and says whether it can.
  bool bid(Choice choice) const {  // NOLINT(modernize-use-nodiscard)
    const BlockLayout layout = lay_out(plan_, choice, call_);
    choice.stages = layout.stages;
    choice.shared_bytes = layout.bytes();
    const bool sums_fit =
        choice.cluster.k == 1 || cluster_sum_bytes(choice.tile, choice.slices, plan_.sum_bytes) <=
                                     layout.stages * layout.stage_bytes;
    // A consumer that skips the other's tile must know its length.
    const bool allowed = (!plan_.alternates || choice.slices == 1) &&
                         (layout.boxes > 0 || (!plan_.exchanged && !plan_.alternates));
    if (choice.doubled && 2 * choice.count(call_.typical(choice)) <= call_.sms) return false;
    if (!sums_fit || !allowed || !has_room(plan_, choice, call_)) return false;
    offers_.take(choice, gathers() ? GatherCost(plan_, choice, call_).clocks()
                                   : CallCost(plan_, choice, call_).copying() +
                                         Cost(plan_, choice, call_, layout, {}).clocks());
    return true;
  }

  const Plan& plan_;
  const CallProfile& call_;
  Offers& offers_;
  int step_ = most(width_step, call_.request.reach);
  Shape floor_ = call_.request.least_for_folds(plan_.tile);
};

/// Offers @p plan in each way that is worth a look. With the factors exchanged only TMA writes the
/// output, so it must be able to address it, and to end its rows.
inline void offer(const Plan& plan, Choice plainest, const CallProfile& call, Offers& offers) {
  // Under a promise of alignment, the kernel that gathers counts on it too.
  if (call.has_unaligned_vector() && plan.a.requirement == OperandRequirement::nothing) return;
  const bool storable = call.output_meets == OperandRequirement::tensor_map &&
                        call.size.n % (128 / call.output_bits) == 0;
  if (plan.exchanged && !storable) return;
  Bidder(plan, call, offers).heights(plainest);
  // Under `max_sms`, more blocks would spread over more SMs than they may.
  plainest.doubled = plan.blocks_per_sm == 2 && !call.limited && call.request.cluster.count() <= 1;
  if (plainest.doubled) Bidder(plan, doubled(call), offers).heights(plainest);
}

}  // namespace heddle::backends::pipeline
