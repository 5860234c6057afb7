/// @file
/// An estimate of the time that one way to run a problem takes.
#pragma once

#include <heddle/backends/runtime/workspace.hpp>

namespace heddle::backends {

/// Counts the clocks of a Choice: waves of tiles, each step of which waits for the slowest of the
/// tensor cores, shared memory and L2, and all of which wait for DRAM.
///
/// The constants were fitted on an H100. They are per SM, so they carry over to other GPUs roughly,
/// and only their ratios matter.
/// @ingroup common
class CostModel {
  static constexpr double dram_rate = 12.5;      // Bytes a clock, for each SM of the GPU.
  static constexpr double l2_rate = 40;          // The same from L2.
  static constexpr double port_rate = 60;        // The most that one SM can take in.
  static constexpr double latency = 1400;        // Of a load, under load.
  static constexpr double kernel_clocks = 3000;  // What one more kernel adds.

 public:
  /// The model of running @p plan in the way of @p choice.
  CostModel(const Plan& plan, const Choice& choice, const Situation& situation)
      : plan_(plan), choice_(choice), situation_(situation) {}

  /// The estimate.
  [[nodiscard]] double clocks() const {
    return copying() + most(multiplying(), streaming()) + reducing();
  }

 private:
  static double real(Index count) { return static_cast<double>(count); }
  [[nodiscard]] const Extents& size() const { return situation_.size; }

  [[nodiscard]] double multiplying() const {
    const Shape& tile = choice_.tile;
    const Shape& cluster = choice_.cluster;
    const double items = real(round_up(ceil_div(size().m, tile.m), cluster.m)) *
                         real(round_up(ceil_div(size().n, tile.n), cluster.n)) *
                         real(size().batch) * choice_.slices;
    const int sms = situation_.sms / cluster.count() * cluster.count();
    const double waves = std::ceil(items / sms);
    const double together =
        least(waves, least(plan_.blocks_per_sm, situation_.shared_bytes / choice_.shared_bytes));
    const double steps = real(ceil_div(ceil_div(size().k, tile.k), choice_.slices));

    const double bytes_a =
        real(least(size().m, tile.m)) * tile.k * plan_.a.bits * plan_.a.parts / 8;
    const double bytes_b =
        real(least(size().n, tile.n)) * tile.k * plan_.b.bits * plan_.b.parts / 8;
    const double loading =
        most((bytes_a / cluster.n + bytes_b / cluster.m) / (l2_rate * sms / least(items, sms)),
             (bytes_a + bytes_b) / port_rate);
    // A small tile reads more shared memory for each multiplication.
    const double arithmetic =
        real(tile.count()) / plan_.rate * (0.8 + 12.0 / tile.m + 24.0 / tile.n);
    const double waiting = most(latency / most(choice_.stages - 1, 1), 250) / together;
    const double step =
        most(most(arithmetic, loading), waiting) + 0.05 * loading + shifting(bytes_a, bytes_b);

    const double out_bytes = choice_.slices > 1 ? plan_.sum_bytes : situation_.output_bits / 8.0;
    const double finishing = 500 + real(least(size().m, tile.m)) * tile.n * out_bytes / 48;
    return latency + waves * (steps * step + finishing / together) +
           (cluster.count() > 1 ? 400 : 0);
  }

  // Factors that are read in place at any alignment pass through registers.
  [[nodiscard]] double shifting(double bytes_a, double bytes_b) const {
    const auto slow = [&](const FactorPlan& factor) {
      return factor.need == Need::nothing && (factor.bits < 32 || plan_.family == Family::wgmma);
    };
    return ((slow(plan_.a) ? bytes_a : 0) + (slow(plan_.b) ? bytes_b : 0)) / 20;
  }

  [[nodiscard]] double factor_bytes(const FactorState& factor, Index mn, int bits) const {
    return real(mn) * real(size().k) * real(factor.matrices) * bits / 8;
  }

  [[nodiscard]] double streaming() const {
    const double bytes =
        factor_bytes(situation_.a, size().m, plan_.a.bits * plan_.a.parts) +
        factor_bytes(situation_.b, size().n, plan_.b.bits * plan_.b.parts) +
        real(size().m) * real(size().n) * real(size().batch) * situation_.output_bits / 8;
    return latency + bytes / (dram_rate * situation_.sms) + 0.05 * multiplying();
  }

  [[nodiscard]] double copying() const {
    const auto copy = [&](const FactorState& given, const FactorPlan& read, Index mn) {
      return kernel_clocks + factor_bytes(given, mn, given.bits + read.bits * read.parts) /
                                 (0.85 * dram_rate * situation_.sms);
    };
    return (choice_.copy_a ? copy(situation_.a, plan_.a, size().m) : 0) +
           (choice_.copy_b ? copy(situation_.b, plan_.b, size().n) : 0);
  }

  [[nodiscard]] double reducing() const {
    if (choice_.slices == 1) return 0;
    return kernel_clocks + real(slice_bytes(size(), plan_.sum_bytes)) * choice_.slices /
                               (0.5 * l2_rate * situation_.sms);
  }

  const Plan& plan_;
  const Choice& choice_;
  const Situation& situation_;
};

}  // namespace heddle::backends
