/// @file
/// Hopper's tensor memory accelerator (TMA), which copies a whole box for one thread's instruction.
///
/// A tensor map tells it the shapes of the tensor and of the box. It swizzles the box in shared
/// memory, reads zeros past the tensor's edges, and writes nothing there.
#pragma once

#include <heddle/core/utility.hpp>

#include <cuda.h>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// One dimension of a tensor, after the one that is contiguous.
struct Axis {
  Index size;    ///< Its length.
  Index stride;  ///< The elements from one place in it to the next.
};

/// A tensor of @p Rank dimensions, and the box of 128-byte lines in which TMA is to move it.
template <int Rank>
struct Boxes {
  const void* data;            ///< The first element.
  int element_bytes;           ///< 1, 2 or 4.
  bool round_to_tf32;          ///< Whether floats are rounded on their way in.
  int box_lines;               ///< Lines in a box.
  Index length;                ///< Elements in a line.
  Array<Axis, Rank - 1> axes;  ///< The lines, and then the other dimensions.
  bool reads_ahead = true;     ///< Whether L2 fetches 256 bytes of a line at a time, and not 128.
};

/// What TMA reads its Boxes from. A kernel gets it as a parameter.
using TensorMap = CUtensorMap;

/// The driver's function that encodes one. The runtime finds it, so nobody links libcuda.
inline auto* tensor_map_encoder() {
  static auto* const function = [] {
    void* found = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault,
                                     nullptr);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }();
  return function;
}

/// Encodes @p boxes in @p map.
template <int Rank>
cudaError_t encode(TensorMap& map, const Boxes<Rank>& boxes) {
  if (tensor_map_encoder() == nullptr) return cudaErrorInsufficientDriver;
  cuuint64_t sizes[Rank] = {static_cast<cuuint64_t>(boxes.length)};
  cuuint64_t strides[Rank - 1] = {};
  for (int i = 0; i < Rank - 1; ++i) {
    sizes[i + 1] = static_cast<cuuint64_t>(boxes.axes[i].size);
    strides[i] = static_cast<cuuint64_t>(most(boxes.axes[i].stride * boxes.element_bytes, 16));
  }
  const cuuint32_t box[] = {static_cast<cuuint32_t>(128 / boxes.element_bytes),
                            static_cast<cuuint32_t>(boxes.box_lines), 1, 1};
  const cuuint32_t steps[] = {1, 1, 1, 1};
  constexpr CUtensorMapDataType by_size[] = {CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT32};
  const CUresult result = tensor_map_encoder()(
      &map,
      boxes.round_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : by_size[boxes.element_bytes / 2],
      Rank,
      const_cast<void*>(boxes.data),  // NOLINT(cppcoreguidelines-pro-type-const-cast)
      sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      boxes.reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

/// Where a box starts in its tensor.
struct Corner {
  int at;      ///< The place in a line.
  int line;    ///< The line.
  int matrix;  ///< The matrix.
};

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
HEDDLE_DEVICE void prefetch_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to fetch the box at @p corner into L2.
HEDDLE_DEVICE void prefetch_box(const TensorMap& map, Corner corner) {
  asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(&map),
               "r"(corner.at), "r"(corner.line), "r"(corner.matrix)
               : "memory");
}

/// Starts to copy the box at @p corner to the shared address @p to. Its bytes arrive at @p barrier.
HEDDLE_DEVICE void load_box(std::uint32_t to, const TensorMap& map, Corner corner,
                            std::uint32_t barrier, bool streams) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(barrier),
      "l"(cache_policy(streams))
      : "memory");
}

/// Like load_box, but to each of the cluster's @p blocks (a bit for each), from one read of L2.
HEDDLE_DEVICE void multicast_box(std::uint32_t to, const TensorMap& map, Corner corner,
                                 std::uint32_t barrier, std::uint32_t blocks, bool streams) {
  asm volatile(
      "{ .reg .b16 blocks; cvt.u16.u32 blocks, %6;"
      " cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], blocks, %7; }" ::"r"(to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(barrier), "r"(blocks),
      "l"(cache_policy(streams))
      : "memory");
}

/// Starts to copy the box at the shared address @p from to @p corner of part number @p part of a
/// tensor that has a fourth dimension.
HEDDLE_DEVICE void store_box(const TensorMap& map, Corner corner, int part, std::uint32_t from,
                             bool streams) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group.L2::cache_hint"
      " [%0, {%1, %2, %3, %4}], [%5], %6;" ::"l"(&map),
      "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(part), "r"(from),
      "l"(cache_policy(streams))
      : "memory");
}

/// Stores four 8 x 8 matrices of 16-bit values in shared memory: the reverse of `ldmatrix`.
HEDDLE_DEVICE void stmatrix(std::uint32_t row, const Array<std::uint32_t, 4>& r) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])
               : "memory");
}

/// Closes a group: the stores that this thread started since the last one.
HEDDLE_DEVICE void commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until at most the newest @p Pending of this thread's groups still read shared memory.
template <int Pending>
HEDDLE_DEVICE void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Makes this thread's ordinary stores to shared memory visible to TMA and to wgmma.
HEDDLE_DEVICE void publish_to_async_units() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// @}

}  // namespace heddle::backends::ptx
