/// @file
/// An estimate of the time that one way to run a problem takes.
#pragma once

#include <heddle/backends/plan/workspace.hpp>

namespace heddle::backends {

/// What a kernel adds to the CostModel: clocks for each byte that passes through registers.
struct Overheads {
  double unaligned_a = 0;  ///< Of the left factor.
  double unaligned_b = 0;  ///< Of the right factor.
};

/// Counts the clocks of a Choice: waves of tiles, each step of which waits for the slower of the
/// tensor cores and L2, and all of which wait for DRAM. It serves every kernel but those that TMA
/// feeds, which have a pipeline::Cost.
///
/// The constants are not a data sheet's. They were fitted on an H100, to the times of 5,000 choices
/// for 190 problems, so that the lowest estimate loses least against the fastest choice. They are
/// for one SM, so they carry over to other GPUs roughly.
/// @ingroup plan
class CostModel {
  // Bytes that move in a clock, for each SM.
  static constexpr double dram_rate = 14;     // From DRAM.
  static constexpr double l2_rate = 71;       // From L2, if all SMs read.
  static constexpr double output_rate = 130;  // Into the output.
  static constexpr double partial_rate = 37;  // Into partial sums.
  static constexpr double reduce_rate = 7.3;  // Out of them.
  static constexpr double input_rate = 8.7;   // From the expression's matrices.
  static constexpr double copy_rate = 12;     // In a copy to the workspace.

  // Clocks.
  static constexpr double latency = 1800;          // Of a load, under load.
  static constexpr double block_clocks = 4;        // What each block of the first wave adds.
  static constexpr double copy_clocks = 3200;      // What a copy adds, however small.
  static constexpr double reduce_clocks = 4300;    // The same for a second pass.
  static constexpr double part_line_clocks = 240;  // For rows that end within a line of L2.
  static constexpr double tile_clocks = 930;       // From one tile to the next.

  // Proportions.
  static constexpr double extra_columns = 40;  // Reading the left factor costs as many columns.
  static constexpr double load_share = 0.14;   // Of a load's time that nothing hides.
  static constexpr double rereading = 0.34;    // What DRAM's time grows by, for many readers.
  static constexpr double off_line = 1.6;      // The cost of loads that start within a line of L2.
  static constexpr double off_sector = 3.6;    // That of loads that start within a sector.
  static constexpr double part_line_share = 0.19;  // What reading lines in part adds to an input.

 public:
  /// The model of running @p plan in the way of @p choice.
  CostModel(const Plan& plan, const Choice& choice, const CallProfile& call, const Overheads& own)
      : plan_(plan), choice_(choice), call_(call), size_(call.size), own_(own) {}

  /// The estimate.
  [[nodiscard]] double clocks() const {
    return copying() + launching() + side_by_side(multiplying(), streaming()) + reducing();
  }

  /// Its part that is for copying factors into the workspace.
  [[nodiscard]] double copying() const {
    const auto copy = [&](const FactorState& given, const FactorPlan& read, Index mn) {
      return copy_clocks +
             factor_bytes(given, mn, given.bits + read.bits * read.parts) / (copy_rate * call_.sms);
    };
    return (choice_.copy_a ? copy(call_.a, plan_.a, size_.m) : 0) +
           (choice_.copy_b ? copy(call_.b, plan_.b, size_.n) : 0);
  }

 private:
  static double real(Index count) { return static_cast<double>(count); }

  // The longer of two times, and up to a quarter more as they get in each other's way.
  static double side_by_side(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

  [[nodiscard]] double rows() const { return real(least(size_.m, choice_.tile.m)); }
  [[nodiscard]] double items() const { return real(choice_.count(size_)); }

  [[nodiscard]] double launching() const {
    return latency + block_clocks * least(items() * choice_.cluster.count(), call_.sms) +
           part_line_clocks * part_lines() * least(rows() / 16, 1);
  }

  [[nodiscard]] double multiplying() const {
    const double clusters = real(call_.sms / choice_.cluster.count());
    const double all = items();
    const double waves = std::ceil(all / clusters);
    const double wide_waves =
        std::ceil((all - real(choice_.rows(size_)) * choice_.narrow) / clusters);
    const double busy = least(all / clusters, 1);
    const int fitting = least(plan_.blocks_per_sm, call_.shared_bytes / choice_.shared_bytes);
    const double together = call_.limited ? 1 : least(waves, fitting);
    const double narrow =
        choice_.narrow > 0 ? one_tile(choice_.tile.n - width_step, busy, together) : 0;
    return wide_waves * one_tile(choice_.tile.n, busy, together) + (waves - wide_waves) * narrow;
  }

  // A tile of some `width`, when a share of the SMs is `busy` with `together` blocks each.
  [[nodiscard, gnu::noinline]] double one_tile(int width, double busy, double together) const {
    const Shape& tile = choice_.tile;
    const double a = step_bytes(plan_.a, choice_.copy_a, rows());
    const double b = step_bytes(plan_.b, choice_.copy_b, real(least(size_.n, tile.n)));
    const double from_l2 = (a / choice_.cluster.n + b / choice_.cluster.m) / l2_rate;
    const double arithmetic = (width + extra_columns) * tile.m * tile.k / plan_.rate;
    const double waiting = latency / most(choice_.stages - 1, 1) / together;
    const double step = side_by_side(most(arithmetic, waiting), from_l2 * busy) +
                        load_share * from_l2 + a * own_.unaligned_a + b * own_.unaligned_b;
    const double steps = real(ceil_div(ceil_div(size_.k, tile.k), choice_.slices));
    return steps * step + (tile_clocks + finishing(rows() * width)) / together;
  }

  // What a step loads of a factor. The leading dimension is taken to be k.
  [[nodiscard]] double step_bytes(const FactorPlan& factor, bool copied, double lines) const {
    const int passes = plan_.a.parts + plan_.b.parts - 1;
    const double bytes = lines * choice_.tile.k * factor.bits * passes / 8;
    if (!factor.along_k || factor.requirement == OperandRequirement::nothing || copied)
      return bytes;
    if (size_.k % (256 / factor.bits) != 0) return bytes * off_sector;
    return size_.k % (1024 / factor.bits) != 0 ? bytes * off_line : bytes;
  }

  [[nodiscard]] double finishing(double results) const {
    if (choice_.slices > 1) return results * plan_.sum_bytes / partial_rate;
    const double bytes = results * call_.output_bits / 8;
    const double reading = call_.inputs * bytes * (1 + part_line_share * part_lines()) / input_rate;
    return bytes / output_rate + reading;
  }

  // L2 must fetch the rest of a line that a tile covers in part: 1 for a quarter, 0.5 for a half.
  // No width avoids that if the output's own rows end within lines.
  [[nodiscard]] double part_lines() const {
    const int bits = choice_.tile.n * call_.output_bits;
    if (choice_.slices > 1 || choice_.tile.n >= size_.n ||
        size_.n % (1024 / call_.output_bits) != 0)
      return 0;
    return choice_.narrow > 0 || bits % 512 != 0 ? 1 : (bits % 1024 != 0 ? 0.5 : 0);
  }

  [[nodiscard]] double factor_bytes(const FactorState& factor, Index mn, int bits) const {
    return real(mn) * real(size_.k) * real(factor.matrices) * bits / 8;
  }

  [[nodiscard]] double streaming() const {
    const Shape item = choice_.tile;
    const double a = factor_bytes(call_.a, size_.m, plan_.a.bits * plan_.a.parts);
    const double b = factor_bytes(call_.b, size_.n, plan_.b.bits * plan_.b.parts);
    const double again = a * (1 - 1 / real(ceil_div(size_.n, item.n * choice_.cluster.n))) +
                         b * (1 - 1 / real(ceil_div(size_.m, item.m * choice_.cluster.m)));
    const double output = real(size_.m) * real(size_.n) * real(size_.batch) * call_.output_bits / 8;
    return (a + b + rereading * again + output * (1 + call_.inputs)) / (dram_rate * call_.sms);
  }

  [[nodiscard]] double reducing() const {
    if (choice_.partial_sums() == 1) return 0;
    return reduce_clocks +
           real(slice_bytes(size_, plan_.sum_bytes)) * choice_.slices / (reduce_rate * call_.sms);
  }

  const Plan& plan_;
  const Choice& choice_;
  const CallProfile& call_;
  const Extents& size_;
  Overheads own_;
};

}  // namespace heddle::backends
