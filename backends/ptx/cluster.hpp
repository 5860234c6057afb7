/// @file
/// Hopper's groups of threads: warpgroups with their own roles, and clusters of blocks.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Tells the cluster, which may be of one block, that this warp is here. It orders no memory
/// accesses, since that would take as long as a round trip to L2.
HEDDLE_DEVICE void cluster_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

/// Waits until all the cluster's threads have called cluster_arrive_relaxed.
HEDDLE_DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

/// This block's number in its cluster.
HEDDLE_DEVICE int cluster_rank() {
  int rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// This cluster's number in the grid. A block that was launched in none is a cluster of one.
HEDDLE_DEVICE int cluster_index() {
  int index = 0;
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(index));
  return index;
}

/// The number of clusters in the grid.
HEDDLE_DEVICE int cluster_count() {
  int count = 0;
  asm("mov.u32 %0, %%nclusterid.x;" : "=r"(count));
  return count;
}

/// Starts to store @p words at the shared @p address of the cluster's block number @p rank. Their
/// bytes arrive at that block's mbarrier at @p barrier.
HEDDLE_DEVICE void store_async_cluster(std::uint32_t address, const Array<std::uint32_t, 4>& words,
                                       std::uint32_t barrier, int rank) {
  asm volatile(
      "{ .reg .b32 to, at; mapa.shared::cluster.u32 to, %0, %6; mapa.shared::cluster.u32 at, %5, "
      "%6;"
      " st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [to], {%1, %2, %3, %4}, "
      "[at]; }" ::"r"(address),
      "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), "r"(barrier), "r"(rank)
      : "memory");
}

/// Waits until @p Threads threads, in whole warps, have reached the block's named barrier number
/// @p id (1 to 15), and orders their memory accesses.
/// @tparam Converged  whether they all come by the same call, each warp's lanes together
template <int Threads, bool Converged = true>
HEDDLE_DEVICE void named_barrier_sync(int id) {
  if constexpr (Converged) {
    asm volatile("barrier.sync.aligned %0, %1;" ::"r"(id), "n"(Threads) : "memory");
  } else {
    asm volatile("barrier.sync %0, %1;" ::"r"(id), "n"(Threads) : "memory");
  }
}

/// Counts this warp in at such a barrier, and goes on.
template <int Threads>
HEDDLE_DEVICE void named_barrier_arrive(int id) {
  asm volatile("barrier.arrive.aligned %0, %1;" ::"r"(id), "n"(Threads) : "memory");
}

/// Does nothing for @p clocks. `nanosleep` may take twice what it is asked for.
HEDDLE_DEVICE void spin([[maybe_unused]] int clocks) {
#ifdef __CUDA_ARCH__
  const long long end = clock64() + clocks;
  while (clock64() < end) {
  }
#endif
}

/// True in one lane of the warp, always the same. The compiler then knows that one lane runs.
HEDDLE_DEVICE bool elect_one() {
  int elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

/// @p value, which all lanes have alike. The shuffle tells the compiler so, and what follows from
/// it then stays in the uniform registers that wgmma and TMA read.
HEDDLE_DEVICE int uniform(int value) {
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
  return value;
}

/// The @p value of the warp's lane number @p lane.
template <class T>
HEDDLE_DEVICE T shuffle(T value, [[maybe_unused]] int lane) {
#ifdef __CUDA_ARCH__
  value = __shfl_sync(~0U, value, lane);
#endif
  return value;
}

/// Changes the registers of each of this warpgroup's threads from @p From to @p To. To get more, it
/// waits until another has given some up.
template <int From, int To>
HEDDLE_DEVICE void setmaxnreg() {
  if constexpr (To < From) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(To));
  if constexpr (To > From) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(To));
}

/// @}

}  // namespace heddle::backends::ptx
