/// @file
/// The parts of a call's time that do not depend on its main loop.
#pragma once

#include <heddle/backends/plan/model_constants.hpp>
#include <heddle/backends/plan/workspace.hpp>

#include <cmath>

namespace heddle::backends {

/// The blocks of @p plan that an SM runs at once.
inline int resident_blocks(const Plan& plan, const Choice& choice, const CallProfile& call) {
  // From Ampere on, the driver keeps 1 KiB for each block, which leaves a block an odd number.
  const int reserved = call.shared_bytes % 2048;
  const int fitting = (call.shared_bytes + reserved) / (choice.shared_bytes + reserved);
  return call.limited ? 1 : most(least(plan.blocks_per_sm, fitting), 1);
}

/// What the estimates of the kernels have in common. All times are in clocks.
/// @ingroup plan
class CallCost {
 public:
  /// The model of running @p plan in the way of @p choice.
  CallCost(const Plan& plan, const Choice& choice, const CallProfile& call,
           const ModelConstants& gpu = fitted)
      : plan_(plan), choice_(choice), call_(call), size_(call.typical(choice)), gpu_(gpu) {}

  /// The time for copying factors into the workspace. Those in a table are taken to need none.
  [[nodiscard, gnu::noinline]] double copying() const {
    double clocks = 0;
    for (int i = 0; i < most_factors; ++i) {
      if (!choice_.copies[i]) continue;
      const FactorState& given = call_.factor(i);
      const FactorPlan& read = plan_.factor(i);
      const double elements = real(call_.extent(i)) * real(call_.depth(i)) * real(given.matrices);
      const double bytes =
          given.spares(read) ? 0 : elements * (given.bits + read.bits * read.parts) / 8;
      clocks += gpu_.copy + (bytes / (gpu_.copy_rate * call_.rates.dram) +
                             real(given.matrices) * gpu_.copy_matrix) /
                                call_.sms;
    }
    return clocks;
  }

  static constexpr ModelConstants fitted{};  ///< The library's constants.

 protected:
  /// The contiguous bytes that a block reads of each factor at a time.
  struct Runs {
    double a;  ///< Of the left factor.
    double b;  ///< Of the right factor.
  };

  /// A @p count as a real number.
  static double real(Index count) { return static_cast<double>(count); }

  /// The longer of two times, and up to a quarter more as they get in each other's way.
  static double side_by_side(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

  /// The contiguous bytes of a @p factor in some @p rows of some @p depth.
  static double run_of(const FactorPlan& factor, double rows, double depth) {
    return most((factor.along_k ? depth : rows) * factor.bits / 8, 1);
  }

  /// The k-tiles of a slice.
  [[nodiscard]] Index k_tiles() const {
    return ceil_div(ceil_div(size_.k, choice_.tile.k), choice_.slices);
  }

  /// The multiply-adds that an SM of this card does in a clock.
  [[nodiscard]] double rate() const {
    const Rates& card = call_.rates;
    if (plan_.doubles) return plan_.rate * card.doubles / gpu_.double_time;
    return plan_.family == Family::simt ? plan_.rate * card.lanes / gpu_.simt_time
                                        : plan_.rate * card.tensor / gpu_.tensor_time;
  }

  /// The blocks that an SM runs at once.
  [[nodiscard]] int resident() const { return resident_blocks(plan_, choice_, call_); }

  /// The time of some @p items, each of which keeps an SM @p busy for so long, and would take so
  /// long @p alone. An SM's other blocks run while one waits.
  [[nodiscard]] double in_waves(double items, double busy, double alone) const {
    const double room = real(call_.sms) * resident();
    const double full = std::ceil(items / room) - 1;
    const double last = std::ceil((items - full * room) / call_.sms);
    return full * side_by_side(resident() * busy, alone) + side_by_side(last * busy, alone);
  }

  /// The time for reading the expression's matrices at so many @p results.
  [[nodiscard]] double finishing(double results) const {
    return choice_.slices > 1 ? 0
                              : call_.inputs * results * call_.output_bits / 8 / gpu_.input_rate;
  }

  /// The time that DRAM and L2 take, if factors are read in such @p runs.
  [[nodiscard]] double streaming(Runs runs) const {
    const double a =
        factor_bytes(call_.a, call_.size.m, plan_.a.bits * plan_.a.parts * plan_.lefts());
    const double b = factor_bytes(call_.b, size_.n, plan_.b.bits * plan_.b.parts * plan_.rights());
    const double down = real(choice_.rows(size_));
    const double across = real(choice_.columns(size_));
    // A wave of blocks covers about a square. What L2 cannot keep, the next wave reads again.
    const double wave = std::sqrt(real(call_.sms) * resident() * choice_.tile.m * choice_.tile.n);
    const bool evicts = (a + b) / real(size_.batch) > call_.l2_bytes / 2.0;
    const auto from_dram = [&](double bytes, double run, double readers, Index other) {
      const double again =
          evicts ? gpu_.evicted * most(least(real(other) / wave, readers) - 1, 0) : 0;
      return bytes * (1 + gpu_.dram_run / run) * (1 + gpu_.rereading * (1 - 1 / readers) + again);
    };
    const double output = real(size_.m) * real(size_.n) * real(size_.batch) * call_.output_bits / 8;
    const double dram = from_dram(a, runs.a, across, size_.n) +
                        from_dram(b, runs.b, down, size_.m) +
                        output * (gpu_.writing * call_.outputs + call_.inputs);
    const double l2 =
        a * across * (1 + gpu_.l2_run / runs.a) + b * down * (1 + gpu_.l2_run / runs.b);
    return side_by_side(dram / (gpu_.dram_rate * call_.rates.dram), l2 / gpu_.l2_rate) / call_.sms;
  }

  /// The time of a late start and of the second pass.
  [[nodiscard]] double overheads() const {
    const double late = choice_.early ? 0 : gpu_.late;
    if (choice_.partial_sums() == 1) return late;
    return late + gpu_.reduce +
           choice_.slices *
               (gpu_.reduce_slice + real(slice_bytes(size_, plan_.sum_bytes)) /
                                        (gpu_.reduce_rate * call_.rates.dram * call_.sms));
  }

  const Plan& plan_;           ///< The kernel.
  const Choice& choice_;       ///< How it runs.
  const CallProfile& call_;    ///< The call.
  Extents size_;               ///< The problem, with equal matrices in place of any groups.
  const ModelConstants& gpu_;  ///< The constants.

 private:
  [[nodiscard]] double factor_bytes(const FactorState& factor, Index mn, int bits) const {
    return real(mn) * real(call_.size.k) * real(factor.matrices) * bits / 8;
  }
};

}  // namespace heddle::backends
