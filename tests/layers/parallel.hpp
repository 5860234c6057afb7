/// @file
/// The reference's loops. They share large problems among the CPU's cores.
#pragma once

#include <layers/operand.hpp>

#include <future>
#include <thread>
#include <vector>

namespace layers {

/// Calls @p visit on every index below @p count, in any order.
/// @param effort  roughly how many elements a call deals with
template <class Visit>
void in_parallel(Index count, Visit visit, Index effort = 1) {
  constexpr Index effort_of_a_thread = 1 << 14;
  static const Index cores = std::max(std::thread::hardware_concurrency(), 1U);
  const Index shares = std::clamp<Index>(count * effort / effort_of_a_thread, 1, cores);
  const auto work = [&](Index share) {
    for (Index i = count * share / shares; i < count * (share + 1) / shares; ++i) visit(i);
  };
  std::vector<std::future<void>> others;
  for (Index share = 1; share < shares; ++share) {
    others.push_back(std::async(std::launch::async, work, share));
  }
  work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace layers
