/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/hopper.hpp>
#include <emulator/instructions.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

// NOLINTBEGIN(misc-unused-using-decls): they are this header's interface.
using emulator::fence_mbarrier_init;
using emulator::mbarrier_init;
// NOLINTEND(misc-unused-using-decls)

inline void mbarrier_arrive(std::uint32_t barrier) {
  emulator::mbarrier_arrive(barrier, emulator::cluster_rank(), 0);
}

// The copies land at once, but only those who wait at the barrier know it.
inline void mbarrier_arrive_after_copies(std::uint32_t barrier) {
  emulator::commit_copies();
  emulator::wait_for_copies(0);
  mbarrier_arrive(barrier);
}

inline void mbarrier_arrive_expect_tx(std::uint32_t barrier, int bytes) {
  emulator::mbarrier_arrive(barrier, emulator::cluster_rank(), bytes);
}

inline void mbarrier_arrive_cluster(std::uint32_t barrier, int rank, bool wanted) {
  if (wanted) emulator::mbarrier_arrive(barrier, rank, 0);
}

inline void mbarrier_wait(std::uint32_t barrier, int parity,
                          std::source_location place = std::source_location::current()) {
  emulator::mbarrier_wait(barrier, parity, place);
}

}  // namespace heddle::backends::ptx
