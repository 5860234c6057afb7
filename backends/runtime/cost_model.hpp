/// @file
/// An estimate of the time that one way to run a problem takes.
#pragma once

#include <heddle/backends/runtime/workspace.hpp>

namespace heddle::backends {

/// Counts the clocks of a Choice: waves of tiles, each step of which waits for the slowest of the
/// tensor cores, shared memory and L2, and all of which wait for DRAM.
///
/// The constants were fitted on an H100, to the times of some thousand choices. They are per SM, so
/// they carry over to other GPUs roughly, and only their ratios matter.
/// @ingroup common
class CostModel {
  // Bytes that move in a clock, for each SM.
  static constexpr double dram_rate = 12.5;   // From DRAM.
  static constexpr double l2_rate = 40;       // From L2, if all SMs read.
  static constexpr double port_rate = 60;     // The most that one SM can take in.
  static constexpr double output_rate = 48;   // Into the output.
  static constexpr double partial_rate = 24;  // Into partial sums.
  static constexpr double reduce_rate = 20;   // Out of them.
  static constexpr double input_rate = 18;    // From the expression's matrices, if all SMs read.
  static constexpr double shift_rate = 20;    // Through registers, at any alignment.
  static constexpr double copy_rate = 10;     // In a copy to the workspace.

  // Clocks.
  static constexpr double latency = 1400;           // Of a load, under load.
  static constexpr double copy_clocks = 3000;       // What a copy adds, however small.
  static constexpr double reduce_clocks = 3000;     // The same for a second pass.
  static constexpr double cluster_clocks = 400;     // What starting and ending together adds.
  static constexpr double warp_clocks = 50;         // What each warp adds to a launch.
  static constexpr double tile_clocks = 500;        // From one tile to the next.
  static constexpr double least_step = 250;         // The shortest step.
  static constexpr double part_line_clocks = 1000;  // For stores that end within a line of L2.

  static constexpr double base = 0.8;
  static constexpr double rows_cost = 12;
  static constexpr double columns_cost = 24;
  static constexpr double gbase = 0.8;
  static constexpr double grows_cost = 12;
  static constexpr double gcolumns_cost = 24;
  static constexpr double overlap = 0.05;
  static constexpr double overlap2 = 0.05;
  static constexpr double part_line_share = 0.1;
  static constexpr double stagger_gain = 1.3;
  static constexpr double cluster_step = 10;
  static constexpr double together_gain = 0.1;

 public:
  /// The model of running @p plan in the way of @p choice.
  CostModel(const Plan& plan, const Choice& choice, const Situation& situation)
      : plan_(plan), choice_(choice), situation_(situation) {}

  /// The estimate.
  [[nodiscard]] double clocks() const {
    return copying() + launching() + overlapped(multiplying(), streaming(), overlap2) + reducing();
  }

 private:
  static double real(Index count) { return static_cast<double>(count); }
  // Two things that run side by side still get in each other's way a little.
  static double overlapped(double a, double b, double o) { return most(a, b) + o * least(a, b); }
  [[nodiscard]] const Extents& size() const { return situation_.size; }
  [[nodiscard]] bool hopper() const { return plan_.family == Family::wgmma; }

  [[nodiscard]] double launching() const {
    return latency + warp_clocks * plan_.warps.count() +
           (choice_.cluster.count() > 1 ? cluster_clocks : 0) +
           part_line_clocks * part_lines(choice_.tile.n) + 0.5 * choice_.stagger * situation_.sms;
  }

  [[nodiscard]] double multiplying() const {
    const Cut cut = choice_.cut();
    const double clusters = real(situation_.sms / choice_.cluster.count());
    const double items =
        real(cut.rows(size())) * real(cut.columns(size())) * real(size().batch) * choice_.slices;
    const double waves = std::ceil(items / clusters);
    const double wide_waves = std::ceil((items - real(cut.rows(size())) * cut.narrow) / clusters);
    const double busy = least(items / clusters, 1);
    const double together =
        least(waves, least(plan_.blocks_per_sm, situation_.shared_bytes / choice_.shared_bytes));
    const double narrow =
        cut.narrow > 0 ? one_tile(choice_.tile.n - width_step, busy, together) : 0;
    return wide_waves * one_tile(choice_.tile.n, busy, together) + (waves - wide_waves) * narrow;
  }

  // A tile of some `width`, when a share of the SMs is `busy` with `together` blocks each.
  [[nodiscard]] double one_tile(int width, double busy, double together) const {
    const Shape& tile = choice_.tile;
    const Shape& cluster = choice_.cluster;
    const double rows = real(least(size().m, tile.m));
    const double bytes_a = rows * tile.k * plan_.a.bits * plan_.a.parts / 8;
    const double bytes_b =
        real(least(size().n, tile.n)) * tile.k * plan_.b.bits * plan_.b.parts / 8;
    const double loading = most((bytes_a / cluster.n + bytes_b / cluster.m) * busy / l2_rate,
                                (bytes_a + bytes_b) / port_rate);
    // A small tile reads more shared memory for each multiplication.
    const double arithmetic = real(tile.m) * width * tile.k / plan_.rate *
                              (hopper() ? gbase + grows_cost / tile.m + gcolumns_cost / width
                                        : (base + rows_cost / tile.m + columns_cost / width) *
                                              (1 + together_gain / together));
    const double waiting = most(latency / most(choice_.stages - 1, 1), least_step) / together;
    const double step = overlapped(most(arithmetic, waiting), loading, overlap) +
                        shifting(bytes_a, bytes_b) + (cluster.count() > 1 ? cluster_step : 0);
    const double steps = real(ceil_div(ceil_div(size().k, tile.k), choice_.slices));
    return steps * step + finishing(width, rows * width) / together;
  }

  [[nodiscard]] double finishing(int /*width*/, double results) const {
    if (choice_.slices > 1) return tile_clocks + results * plan_.sum_bytes / partial_rate;
    const double bytes = results * situation_.output_bits / 8;
    return tile_clocks + bytes / output_rate +
           situation_.inputs * bytes / (input_rate * (choice_.stagger > 0 ? stagger_gain : 1));
  }

  // L2 must fetch the rest of a line that a tile writes in part: 1 for a quarter, 0.5 for a half.
  [[nodiscard]] double part_lines(int width) const {
    const int bytes = width * situation_.output_bits / 8;
    if (choice_.slices > 1 || width >= size().n) return 0;
    return choice_.narrow > 0 || bytes % 64 != 0 ? 1 : (bytes % 128 != 0 ? 0.5 : 0);
  }

  // Factors that are read in place at any alignment pass through registers.
  [[nodiscard]] double shifting(double bytes_a, double bytes_b) const {
    const auto slow = [&](const FactorPlan& factor) {
      return factor.need == Need::nothing && (factor.bits < 32 || hopper());
    };
    return ((slow(plan_.a) ? bytes_a : 0) + (slow(plan_.b) ? bytes_b : 0)) / shift_rate;
  }

  [[nodiscard]] double factor_bytes(const FactorState& factor, Index mn, int bits) const {
    return real(mn) * real(size().k) * real(factor.matrices) * bits / 8;
  }

  [[nodiscard]] double streaming() const {
    const double output =
        real(size().m) * real(size().n) * real(size().batch) * situation_.output_bits / 8;
    const double bytes =
        factor_bytes(situation_.a, size().m, plan_.a.bits * plan_.a.parts) +
        factor_bytes(situation_.b, size().n, plan_.b.bits * plan_.b.parts) +
        output * (1 + situation_.inputs + part_line_share * part_lines(choice_.tile.n));
    return bytes / (dram_rate * situation_.sms);
  }

  [[nodiscard]] double copying() const {
    const auto copy = [&](const FactorState& given, const FactorPlan& read, Index mn) {
      return copy_clocks + factor_bytes(given, mn, given.bits + read.bits * read.parts) /
                               (copy_rate * situation_.sms);
    };
    return (choice_.copy_a ? copy(situation_.a, plan_.a, size().m) : 0) +
           (choice_.copy_b ? copy(situation_.b, plan_.b, size().n) : 0);
  }

  [[nodiscard]] double reducing() const {
    if (choice_.slices == 1) return 0;
    return reduce_clocks + real(slice_bytes(size(), plan_.sum_bytes)) * choice_.slices /
                               (reduce_rate * situation_.sms);
  }

  const Plan& plan_;
  const Choice& choice_;
  const Situation& situation_;
};

}  // namespace heddle::backends
