/// @file
/// An estimate of the time that the thin kernel takes.
#pragma once

#include <heddle/backends/plan/call_cost.hpp>
#include <heddle/backends/thin/spread.hpp>

namespace heddle::backends::thin {

/// Counts the clocks of a Choice: rounds of loads, each of which waits for memory, and takes its
/// share of the SM's instructions and of L1.
/// @ingroup thin
class Cost : CallCost {
 public:
  using CallCost::CallCost;

  /// The estimate.
  [[nodiscard]] double clocks() const {
    const Shape& tile = choice_.tile;
    const Shape& team = spread_.team;
    const int side = side_for(plan_.sum_bytes);
    const int columns = size_.n == 1 ? 1 : side;
    const int rows = size_.m == 1 && size_.n > 1 ? 1 : side;
    const int in_flight =
        steps_in_flight(rows * ceil_div(plan_.a.bits, 32) + columns * ceil_div(plan_.b.bits, 32));
    const double steps = real(k_tiles());
    const double rounds = std::ceil(steps / in_flight);
    const double warps = ceil_div(team.count() * spread_.matrices, 32);

    const double instructions = (rows + columns) * gpu_.thin_element + rows * columns * 32 / rate();
    const double lines = rows * lines_read(plan_.a, team.m, spread_.apart.m, size_.m) +
                         columns * lines_read(plan_.b, team.n, spread_.apart.n, size_.n);
    const double working =
        warps * side_by_side(rounds * in_flight * instructions, steps * lines * gpu_.thin_line);
    const double results = tile.m * tile.n * spread_.matrices;
    const double folds = std::ceil(std::log2(team.k) / 3);
    const double busy = working + warps * (gpu_.thin_warp + folds * gpu_.thin_fold_warp) +
                        results * gpu_.thin_result + finishing(results);
    const double alone = rounds * gpu_.thin_latency + working / least(warps, 4) * gpu_.thin_alone +
                         gpu_.thin_tile + folds * gpu_.thin_fold +
                         std::ceil(tile.m * tile.n / (4.0 * team.count())) * gpu_.thin_write;
    const double items =
        real(choice_.count(size_) / size_.batch * ceil_div(size_.batch, spread_.matrices));
    const double run = least(steps, in_flight) * team.k;
    return gpu_.thin_start + overheads() +
           side_by_side(in_waves(items, busy, alone),
                        streaming({run_of(plan_.a, tile.m, run), run_of(plan_.b, tile.n, run)}));
  }

 private:
  // About how many lines of L1 one of a warp's loads touches, if the team has so many `threads`
  // along the factor's side, whose numbers are so far `apart`.
  [[nodiscard]] double lines_read(const FactorPlan& factor, int threads, int apart,
                                  Index extent) const {
    const auto in_warp = [](int count, int step) { return least(most(32.0 / step, 1), count); };
    const double across = in_warp(threads, apart);
    const double deep = in_warp(spread_.team.k, spread_.apart.k);
    const double per_line = 1024.0 / factor.bits;
    const double lines = factor.along_k ? across : deep;
    const double along = factor.along_k ? deep : across;
    const double packed = least(real(factor.along_k ? size_.k : extent) / per_line, 1);
    return most(32.0 / spread_.team.count(), 1) * most(lines * most(packed, along / per_line), 1);
  }

  Spread spread_ = Spread::of(plan_, choice_.tile, size_);
};

}  // namespace heddle::backends::thin
