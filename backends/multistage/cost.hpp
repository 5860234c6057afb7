/// @file
/// An estimate of the time that the multistage kernel takes.
#pragma once

#include <heddle/backends/plan/call_cost.hpp>

namespace heddle::backends::multistage {

/// Counts the clocks of a Choice: waves of tiles, each k-tile of which takes its share of the SM's
/// arithmetic, its shared memory and its loads, and all of which wait for DRAM.
/// @ingroup multistage
class Cost : CallCost {
 public:
  using CallCost::CallCost;

  /// The estimate.
  [[nodiscard]] double clocks() const {
    const Shape& tile = choice_.tile;
    const int warps = plan_.warps.count();
    const double rows = real(size_.m) / real(choice_.rows(size_));
    const double columns = real(size_.n) / real(choice_.columns(size_));
    const int a_bits = plan_.lefts() * plan_.a.bits;
    const int b_bits = plan_.rights() * plan_.b.bits;

    const double arithmetic = tile.count() / rate() + decoding();
    const double fragments = (tile.m * plan_.warps.n * a_bits + tile.n * plan_.warps.m * b_bits) /
                             8.0 * tile.k * (plan_.family == Family::simt ? gpu_.simt_reading : 1) /
                             gpu_.shared_rate;
    const double copies = copies_of(plan_.a, plan_.lefts() * tile.m, size_.m) +
                          copies_of(plan_.b, plan_.rights() * tile.n, size_.n);
    const double bytes = (rows * a_bits + columns * b_bits) * tile.k / 8;
    const double working =
        side_by_side(arithmetic + gpu_.reading_share * fragments + gpu_.loading_share * copies,
                     side_by_side(fragments + copies, bytes / gpu_.port_rate));
    // A load has the time of the other stages to arrive. In registers it has only one's.
    const int ahead = plan_.a.held || plan_.b.held ? 1 : most(choice_.stages - 1, 1);
    const double lone = working * gpu_.alone * 4 / least(warps, 4) + gpu_.step;
    const double waiting = most(lone, gpu_.latency / ahead) - working;

    const double steps = real(k_tiles());
    const double storing = (tile.m * tile.n * plan_.warps.k + rows * columns) * plan_.sum_bytes /
                               2 / gpu_.staged_rate +
                           finishing(rows * columns);
    const double starting = gpu_.tile_warp + (plan_.decodes ? gpu_.decoding.tile_warp : 0);
    const double busy = steps * working + storing + warps * starting;
    const double alone = steps * (working + most(waiting, 0)) + storing + gpu_.tile +
                         gpu_.band * tile.m / plan_.warps.m / 16;
    return copying() + gpu_.start + overheads() +
           side_by_side(
               in_waves(real(choice_.count(size_)), busy, alone),
               streaming({run_of(plan_.a, tile.m, tile.k), run_of(plan_.b, tile.n, tile.k)}));
  }

 private:
  // What a k-tile's narrow factors take. Each warp widens all of its own fragments.
  [[nodiscard]] double decoding() const {
    if (!plan_.decodes) return 0;
    const Shape& tile = choice_.tile;
    const double widened = (plan_.a.bits < 16 ? plan_.lefts() * tile.m * plan_.warps.n : 0) +
                           (plan_.b.bits < 16 ? plan_.rights() * tile.n * plan_.warps.m : 0);
    const bool pair = plan_.a.bits < 16 && plan_.b.bits < 16;
    return widened * tile.k / 256 * gpu_.decoding.fragment +
           (pair ? tile.count() / 8192.0 * gpu_.decoding.scaled_step : 0);
  }

  // What the copy of so many `rows` of a k-tile takes of the SM, if the factor has `extent`.
  [[nodiscard]] double copies_of(const FactorPlan& factor, int rows, Index extent) const {
    if (factor.by_element && factor.bits == 16 && !factor.held) {
      const bool odd = (factor.along_k ? size_.k : extent) % 2 != 0;  // As its `ld` mostly is.
      return rows * choice_.tile.k / 64.0 * (odd ? gpu_.odd_pair : gpu_.pair);
    }
    const bool shifts = factor.requirement == OperandRequirement::nothing && factor.bits < 32;
    const double each = factor.by_element ? gpu_.element : gpu_.chunk + (shifts ? gpu_.shifted : 0);
    return rows * choice_.tile.k / 32.0 * (factor.by_element ? 1 : factor.bits / 128.0) *
           (each + (factor.held ? gpu_.held : 0));
  }
};

}  // namespace heddle::backends::multistage
