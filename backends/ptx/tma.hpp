/// @file
/// Hopper's tensor memory accelerator (TMA), which copies a whole box for one thread's instruction.
///
/// A tensor map tells it the shapes of the tensor and of the box. It swizzles the box in shared
/// memory, reads zeros past the tensor's edges, and writes nothing there.
#pragma once

#include <heddle/backends/ptx/tensor_map.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Tells L2 how to rank some data. What @p streams through it is evicted first, which leaves the
/// cache to data that will be read again.
HEDDLE_DEVICE std::uint64_t cache_policy(bool streams) {
  // This is what an instruction without a hint uses. Any policy from `createpolicy`, `evict_normal`
  // too, slows reads that many SMs make at once by up to a third.
  constexpr std::uint64_t none = std::uint64_t{1} << 60;
  std::uint64_t first = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first));
  return streams ? first : none;
}

/// Starts to fetch @p map into TMA's cache.
HEDDLE_DEVICE void prefetch_tensor_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to fetch the box at @p corner into L2.
HEDDLE_DEVICE void tma_prefetch(const TensorMap& map, Corner corner) {
  asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(&map),
               "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(corner.part)
               : "memory");
}

/// Starts to copy the box at @p corner to the shared address @p to. Its bytes arrive at @p barrier.
HEDDLE_DEVICE void tma_load(std::uint32_t to, const TensorMap& map, Corner corner,
                            std::uint32_t barrier, bool streams) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(corner.part),
      "r"(barrier), "l"(cache_policy(streams))
      : "memory");
}

/// Like tma_load, but to each of the cluster's @p blocks (a bit for each), from one read of L2.
HEDDLE_DEVICE void tma_load_multicast(std::uint32_t to, const TensorMap& map, Corner corner,
                                      std::uint32_t barrier, std::uint32_t blocks, bool streams) {
  asm volatile(
      "{ .reg .b16 blocks; cvt.u16.u32 blocks, %7;"
      " cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], blocks, %8; }" ::"r"(
          to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(corner.part),
      "r"(barrier), "r"(blocks), "l"(cache_policy(streams))
      : "memory");
}

/// Starts to copy the box at the shared address @p from to @p corner.
HEDDLE_DEVICE void tma_store(const TensorMap& map, Corner corner, std::uint32_t from,
                             bool streams) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group.L2::cache_hint"
      " [%0, {%1, %2, %3, %4}], [%5], %6;" ::"l"(&map),
      "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(corner.part), "r"(from),
      "l"(cache_policy(streams))
      : "memory");
}

/// Closes a group: the stores that this thread started since the last one.
HEDDLE_DEVICE void tma_store_commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until at most the newest @p Pending of this thread's groups still read shared memory.
template <int Pending>
HEDDLE_DEVICE void tma_store_wait_read() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// The proxy fence. TMA and wgmma reach shared memory by another path (the async proxy) than loads
/// and stores do, and this orders the thread's earlier accesses before theirs.
HEDDLE_DEVICE void fence_proxy_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// @}

}  // namespace heddle::backends::ptx
