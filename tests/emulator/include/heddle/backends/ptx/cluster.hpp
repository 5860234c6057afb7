/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/hopper.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

// NOLINTBEGIN(misc-unused-using-decls): they are this header's interface.
using emulator::cluster_arrive_relaxed;
using emulator::cluster_count;
using emulator::cluster_index;
using emulator::cluster_rank;
using emulator::elect_one;
using emulator::uniform;
// NOLINTEND(misc-unused-using-decls)

inline void cluster_wait(std::source_location place = std::source_location::current()) {
  emulator::cluster_wait(place);
}

template <int Threads, bool Converged = true>
void named_barrier_sync(int id, std::source_location place = std::source_location::current()) {
  emulator::named_barrier_sync(id, Threads, Converged, place);
}

template <int Threads>
void named_barrier_arrive(int id) {
  emulator::named_barrier_arrive(id, Threads);
}

inline void store_async_cluster(std::uint32_t address, const Array<std::uint32_t, 4>& words,
                                std::uint32_t barrier, int rank) {
  emulator::store_async(address, &words, barrier, rank);
}

inline void spin(int /*clocks*/) {}

template <class T>
T shuffle(T value, int lane) {
  emulator::shuffle(&value, sizeof(T), lane);
  return value;
}

template <int From, int To>
void setmaxnreg() {
  if constexpr (From != To) emulator::setmaxnreg(From, To);
}

}  // namespace heddle::backends::ptx
