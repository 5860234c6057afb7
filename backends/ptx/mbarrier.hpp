/// @file
/// Hopper's mbarriers: barriers in shared memory that count arrivals and bytes.
///
/// A barrier's phase ends when all its arrivals and all the bytes that they announced have come.
/// Barriers are named by their 32-bit shared addresses.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Sets @p barrier up for @p arrivals in each phase.
HEDDLE_DEVICE void mbarrier_init(std::uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/// Makes this thread's new barriers visible to the cluster, at its next synchronisation.
HEDDLE_DEVICE void fence_mbarrier_init() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

/// Arrives at a @p barrier of this block.
HEDDLE_DEVICE void mbarrier_arrive(std::uint32_t barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/// Arrives at a @p barrier of this block once this thread's `cp.async` so far have landed. The
/// thread goes on meanwhile.
HEDDLE_DEVICE void mbarrier_arrive_after_copies(std::uint32_t barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

/// Arrives at a @p barrier of this block, and makes its phase wait for @p bytes of copies too.
HEDDLE_DEVICE void mbarrier_arrive_expect_tx(std::uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

/// Arrives at the @p barrier of the cluster's block number @p rank, if it is @p wanted.
HEDDLE_DEVICE void mbarrier_arrive_cluster(std::uint32_t barrier, int rank, bool wanted) {
  // Under the predicate, `remote` would seem to keep its last value, and so hold a register for
  // ever.
  asm volatile(
      "{ .reg .pred p; .reg .b32 remote; setp.ne.b32 p, %2, 0;"
      " mapa.shared::cluster.u32 remote, %0, %1;"
      " @p mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(rank), "r"(static_cast<int>(wanted))
      : "memory");
}

/// Waits until the phase of @p barrier whose number has @p parity is over. On a new barrier, the
/// phase of parity 1 counts as over.
HEDDLE_DEVICE void mbarrier_wait(std::uint32_t barrier, int parity) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
      " @!over bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

/// @}

}  // namespace heddle::backends::ptx
