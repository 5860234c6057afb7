/// @file
/// An estimate of the time that Hopper's kernel takes, when it gathers its factors.
#pragma once

#include <heddle/backends/plan/call_cost.hpp>

namespace heddle::backends::pipeline {

/// Counts the clocks of a Choice: waves of tiles, each k-tile of which waits for the warpgroups
/// that load it.
/// @ingroup pipeline
class GatherCost : CallCost {
 public:
  using CallCost::CallCost;

  /// The estimate.
  [[nodiscard]] double clocks() const {
    const Shape& tile = choice_.tile;
    const double rows = real(least(size_.m, tile.m));
    const double columns = real(least(size_.n, tile.n));
    const double loading =
        (gpu_.gather_step + gpu_.gather_line * (plan_.lefts() * rows + plan_.rights() * columns)) *
        tile.k * plan_.a.bits / 1024;  // A line has 1024 bits.
    const double one = real(k_tiles()) * side_by_side(loading, tile.count() / real(plan_.rate)) +
                       gpu_.gather_tile + rows * columns * plan_.sum_bytes / gpu_.staged_rate +
                       finishing(rows * columns);
    return gpu_.start + overheads() +
           side_by_side(
               std::ceil(real(choice_.count(size_)) / call_.sms) * one,
               streaming({run_of(plan_.a, tile.m, tile.k), run_of(plan_.b, tile.n, tile.k)}));
  }
};

}  // namespace heddle::backends::pipeline
