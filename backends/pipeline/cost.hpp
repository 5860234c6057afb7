/// @file
/// An estimate of the time that Hopper's kernel takes, when TMA feeds it.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/pipeline/cost_constants.hpp>
#include <heddle/backends/plan/decoding_constants.hpp>
#include <heddle/backends/plan/workspace.hpp>

#include <cmath>

namespace heddle::backends::pipeline {

/// Counts the clocks of a Choice: waves of tiles, each k-tile of which waits for the slowest of the
/// tensor cores, L2 and TMA, and all of which wait for DRAM.
/// @ingroup pipeline
class Cost {
 public:
  /// The model of running @p plan in the way of @p choice, with its @p layout.
  Cost(const Plan& plan, const Choice& choice, const CallProfile& call, const BlockLayout& layout,
       const CostConstants& gpu, const DecodingConstants& decoding = fitted_decoding)
      : plan_(plan),
        choice_(choice),
        call_(call),
        layout_(layout),
        gpu_(gpu),
        decoding_(decoding) {}

  /// The estimate, without any copies of the factors.
  [[nodiscard]] double clocks() const {
    const double start = gpu_.start + (busy_ > 0.5 ? gpu_.crowded_start : 0) +
                         (layout_.cluster() > 1 ? gpu_.cluster_start : 0);
    const double all = start + side_by_side(all_waves(), streaming()) + ending();
    if (!plan_.decodes) return all;
    const double sharing = layout_.sharers() > 1 ? decoding_.sharing : 0;
    return (all + sharing + tail()) * (1 + decoding_.wide_kernel * plan_.tile.n / 256);
  }

 private:
  static constexpr DecodingConstants fitted_decoding{};

  static double real(Index count) { return static_cast<double>(count); }

  // The longer of two times, and up to a fifth more as they get in each other's way.
  static double side_by_side(double a, double b) {
    return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b));
  }

  [[nodiscard]] double all_waves() const {
    const double waves = std::ceil(items_ / room_);
    const double wide_waves =
        std::ceil((items_ - real(choice_.rows(typical_)) * choice_.narrow) / room_);
    const double width =
        least(real(size_.n), choice_.tile.n - choice_.narrow_by * (1 - wide_waves / waves));
    const double last = (items_ - (waves - 1) * room_) * layout_.cluster() / call_.sms;
    return (waves - 1) * one_tile(width, busy_) + one_tile(width, last);
  }

  // Narrow weights wait for DRAM, and a last wave that leaves SMs idle cannot keep it busy.
  [[nodiscard]] double tail() const {
    const double waves = std::ceil(items_ / room_);
    const double idle = waves - items_ / room_;
    return waves > 1 ? streaming() / waves * idle * decoding_.tail : 0;
  }

  // A tile of some `width`, while a share of the SMs is `busy`.
  [[nodiscard, gnu::noinline]] double one_tile(double width, double busy) const {
    const double k_tiles = real(ceil_div(ceil_div(size_.k, choice_.tile.k), choice_.slices));
    const double multiplying = k_tiles * k_tile(width, busy);
    const double results = rows_ * width / layout_.cluster_k;
    const double bytes = results * (choice_.partial_sums() > 1 ? plan_.sum_bytes : output_bytes_);
    double finishing = gpu_.tile + bytes / (layout_.boxes > 0 ? gpu_.box_rate : gpu_.staged_rate);
    if (choice_.partial_sums() == 1) {
      finishing += choice_.tile.m * width / layout_.cluster_k * call_.effort * gpu_.instruction +
                   call_.inputs * results * call_.output_bits / 8 / gpu_.input_rate;
    }
    if (call_.inputs > 0 && layout_.boxes > 0)
      finishing += gpu_.late_strip *
                   most(width * call_.output_bits / (8 * line_bytes) - layout_.stages + 1, 0);
    if (!plan_.exchanged && width < real(size_.n) &&
        (choice_.narrow > 0 || choice_.tile.n * call_.output_bits % 1024 != 0))
      finishing += gpu_.part_line;
    if (plan_.scales_sums() && width < plan_.tile.n) finishing += bytes * decoding_.sending;
    const double working = plan_.alternates && items_ > room_ ? side_by_side(multiplying, finishing)
                                                              : multiplying + finishing;
    return side_by_side(working, bytes / gpu_.store_rate);
  }

  [[nodiscard]] double k_tile(double width, double busy) const {
    const int passes = a_.parts + b_.parts - 1;
    const double line = choice_.tile.k / 8.0 * passes;
    const double a = lefts_ * line * a_.bits * (a_.along_k ? rows_ : choice_.tile.m);
    const double b = rights_ * line * b_.bits * (b_.along_k ? width : std::ceil(width / 64) * 64);
    const double ragged = !b_.along_k && choice_.tile.n % 64 != 0 ? gpu_.off_square : 0;
    const double from_l2 =
        (a * straddling(a_, size_.m) / layout_.cluster_n +
         b * (straddling(b_, size_.n) + ragged) *
             (layout_.cluster_m > 1 ? 0.5 : (size_.m > choice_.tile.m ? gpu_.next_door : 1))) *
        busy / gpu_.l2_rate;
    const double into_sm = (a + b) / gpu_.port_rate;
    const double boxes = lefts_ * (a_.along_k ? 1 : choice_.tile.m / 64.0) +
                         rights_ * (b_.along_k ? 1 : std::ceil(width / 64));
    const double waiting =
        passes * most(gpu_.latency / layout_.stages, gpu_.step + gpu_.box * boxes);

    const int fused = plan_.planes == 2 && b_.along_k ? rights_ : 1;  // Products in each wgmma.
    const double columns = side_by_side(width, gpu_.least_columns / fused) +
                           (choice_.tile.m == wgmma_rows ? gpu_.lone_columns : 0) +
                           (plan_.tile.n % 128 != 0 ? gpu_.promoting_columns : 0);
    const double arithmetic =
        plan_.decodes ? decoded(width) : columns * choice_.tile.m * choice_.tile.k / plan_.rate;
    const double slowest =
        side_by_side(side_by_side(arithmetic, waiting), side_by_side(from_l2, into_sm));
    return slowest + gpu_.l2_share * from_l2 + gpu_.lockstep * (layout_.cluster_m - 1);
  }

  // A k-tile of warpgroups that do their own work on it between their wgmma. Each must get through
  // all of its own, and they share the tensor cores and the issue slots.
  [[nodiscard]] double decoded(double width) const {
    const int groups = choice_.tile.m > wgmma_rows ? 2 : 1;
    const double tensor = width * choice_.tile.m * choice_.tile.k / plan_.rate;
    const double depth = choice_.tile.k * lefts_;
    double own = depth * decoding_.lone_widen + decoding_.lone_step;
    double shared = groups * (depth * decoding_.widen + decoding_.widen_step) +
                    tensor * decoding_.beside_widening;
    if (plan_.blocks_per_sm == 2) own *= decoding_.few_registers;
    if (choice_.doubled) shared *= decoding_.doubled;
    if (plan_.scales_sums()) {
      const double shared_scale = width < plan_.tile.n ? decoding_.part_block : 0;
      const double column =
          decoding_.scale_column + (b_.scaled_rows ? decoding_.own_scale : shared_scale);
      own = lefts_ * rights_ * (std::ceil(width / 128) * decoding_.scale_step + width * column);
      shared = most(tensor, groups * decoding_.scale_issue);
    }
    return side_by_side(own + tensor / groups, shared) *
               (1 + (layout_.stages == 2 ? decoding_.two_stages : 0)) +
           decoding_.lockstep * (layout_.cluster_n - 1);
  }

  // What loads of a factor cost for their alignment. Its lines are taken to have no gaps.
  [[nodiscard]] double straddling(const FactorPlan& factor, Index extent) const {
    return (factor.along_k ? call_.depth(0) : extent) % (1024 / factor.bits) == 0
               ? 1
               : 1 + gpu_.off_line;
  }

  [[nodiscard]] double streaming() const {
    const auto factor = [&](const FactorPlan& read, Index extent, Index matrices, Index readers) {
      return real(extent) * real(call_.size.k) * real(matrices) * read.bits * read.parts *
             (1 + gpu_.rereading * (1 - 1 / real(readers)));
    };
    const Extents whole = choice_.oriented(call_.size);
    const double bits =
        lefts_ * factor(a_, whole.m, (plan_.exchanged ? call_.b : call_.a).matrices,
                        choice_.columns(typical_)) +
        rights_ * factor(b_, whole.n, (plan_.exchanged ? call_.a : call_.b).matrices,
                         choice_.rows(typical_)) +
        real(size_.m) * real(size_.n) * real(size_.batch) * call_.output_bits *
            (gpu_.writing * call_.outputs + call_.inputs);
    const double again =
        choice_.narrow > 0 ? gpu_.second_reading * real(size_.m) * real(size_.k) * a_.bits : 0;
    return (bits + again) / 8 * (1 + gpu_.idle_dram * (1 - busy_)) /
           (gpu_.dram_rate * call_.rates.dram * call_.sms);
  }

  // Adding slices, and the last tile's results, behind which nothing runs.
  [[nodiscard]] double ending() const {
    const double results = rows_ * real(least(size_.n, choice_.tile.n));
    const double share = 1.0 / layout_.cluster_k;
    double clocks = results * share * output_bytes_ / gpu_.store_rate;
    if (plan_.alternates && items_ > room_) clocks += results * call_.effort * gpu_.instruction;
    if (layout_.cluster_k > 1) {
      clocks += gpu_.cluster_sum +
                (gpu_.cluster_slice + (plan_.decodes ? decoding_.slice : 0)) * layout_.cluster_k +
                results * plan_.sum_bytes * (1 - share) / gpu_.sum_rate;
    }
    if (choice_.partial_sums() > 1) {
      clocks += gpu_.reduce + real(slice_bytes(call_.size, plan_.sum_bytes)) * choice_.slices /
                                  (gpu_.reduce_rate * call_.sms);
    }
    return clocks;
  }

  const Plan& plan_;
  const Choice& choice_;
  const CallProfile& call_;
  const BlockLayout& layout_;
  const CostConstants& gpu_;
  const DecodingConstants& decoding_;
  Extents typical_ = call_.typical(choice_);
  // The problem and its factors, as the kernel sees them.
  Extents size_ = choice_.oriented(typical_);
  const FactorPlan& a_ = plan_.exchanged ? plan_.b : plan_.a;
  const FactorPlan& b_ = plan_.exchanged ? plan_.a : plan_.b;
  int lefts_ = plan_.exchanged ? plan_.rights() : plan_.lefts();
  int rights_ = plan_.exchanged ? plan_.lefts() : plan_.rights();
  double output_bytes_ = call_.outputs * call_.output_bits / 8.0;  // At each cell.
  double rows_ = real(least(size_.m, choice_.tile.m));
  double items_ = real(choice_.count(typical_));
  double room_ = call_.room_for(layout_.cluster());  // For so many items at once.
  double busy_ = least(items_, room_) * layout_.cluster() / call_.sms;  // The share of the SMs.
};

}  // namespace heddle::backends::pipeline
