/// @file
/// The pass that ends reductions.
#pragma once

#include <heddle/backends/epilogue/partial_folds.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends {

/// Merges the tiles' States in a fixed order, and evaluates the outputs of the kind @p Axis.
///
/// `teams` threads share each result, each taking every `teams`-th part.
/// @ingroup passes
template <Epilogue E, Kind Axis>
struct TotalsKernel {
  static constexpr int threads = 256;                ///< Threads in a block.
  static constexpr int blocks_per_sm = 2;            ///< Blocks that must fit the registers.
  static constexpr int shared_alignment = 16;        ///< What its shared memory must start on.
  static constexpr int shared_bytes = threads * 16;  ///< Room for the largest State of each thread.

  E epilogue;          ///< The outputs and their expressions.
  PartialFolds folds;  ///< What is merged.
  int teams;           ///< Threads for each result: a power of two.

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    const int per_block = threads / teams;
    const int team = ptx::thread_index() / per_block;
    const Index results = folds.totals(Axis);
    HEDDLE_NO_UNROLL
    for (Index first = Index{ptx::block_index()} * per_block; first < results;
         first += Index{ptx::block_count()} * per_block) {
      const Index own = first + ptx::thread_index() % per_block;
      if (folds.grouped) ptx::wait_for_earlier_kernels();
      const TotalPlace place = folds.total<OnDevice>(Axis, least(own, results - 1));
      const auto total = [&](const auto& fold) {
        return merge_teams(fold, merge_parts(fold, team, place), team, per_block);
      };
      const TotalCell<OnDevice, decltype(total)> cell(place, Axis, own < results && team == 0,
                                                      total);
      ptx::wait_for_earlier_kernels();
      ptx::let_next_kernel_start();
      E::Totals::template evaluate<Axis>(
          epilogue.totals(), cell, [&](int, const auto& out, const auto& values) {
            ptx::sync_block();  // The other teams may still be reading the old value.
            out.take(cell, values);
          });
    }
  }

 private:
  template <class F, class State = typename F::State>
  [[nodiscard]] HEDDLE_DEVICE State merge_parts(const F& fold, int team,
                                                const TotalPlace& place) const {
    constexpr int in_flight = 8;
    const StateTable<Index>& table = folds.along(Axis);
    State total = F::none();
    HEDDLE_NO_UNROLL
    for (Index first = team; first < place.parts; first += in_flight * teams) {
      Array<State, in_flight> loaded;
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const Index part = first + i * teams;
        loaded[i] = part < place.parts
                        ? ptx::load_global<State>(table.at(fold, place.first + part, place.result))
                        : F::none();
      }
      HEDDLE_UNROLL
      for (int i = 0; i < in_flight; ++i) total = F::merge(total, loaded[i]);
    }
    return total;
  }

  // The upper half of the teams hands its States to the lower, until the first has them all.
  template <class F, class State>
  [[nodiscard]] HEDDLE_DEVICE State merge_teams(const F& /*fold*/, State total, int team,
                                                int per_block) const {
    char* mine = ptx::shared_memory() + bytes_of<State>(ptx::thread_index());
    HEDDLE_NO_UNROLL
    for (int half = teams / 2; half > 0; half /= 2) {
      if (team >= half && team < 2 * half) ptx::store_shared(mine, total);
      ptx::sync_block();
      if (team < half)
        total = F::merge(total, ptx::load_shared<State>(mine + bytes_of<State>(half * per_block)));
    }
    ptx::sync_block();
    return total;
  }
};

}  // namespace heddle::backends
