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

/// A batch of matrices, and the box of 128-byte lines in which TMA is to move them.
struct Boxes {
  const void* data;    ///< The first element.
  int element_bytes;   ///< 1, 2 or 4.
  bool round_to_tf32;  ///< Whether floats are rounded on their way in.
  Index length;        ///< Elements in a line.
  Index lines;         ///< Lines in a matrix.
  Index matrices;      ///< Matrices.
  Index ld;            ///< Elements from line to line.
  Index batch_stride;  ///< Elements from matrix to matrix.
  int box_lines;       ///< Lines in a box.
};

/// What TMA reads its Boxes from. A kernel gets it as a parameter.
using TensorMap = CUtensorMap;

/// Encodes @p boxes in @p map. The runtime finds the driver's function, so nobody links libcuda.
inline cudaError_t encode(TensorMap& map, const Boxes& boxes) {
  static const auto function = [] {
    void* found = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault,
                                     nullptr);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }();
  if (function == nullptr) return cudaErrorInsufficientDriver;
  const auto wide = [](Index value) { return static_cast<cuuint64_t>(value); };
  const cuuint64_t sizes[] = {wide(boxes.length), wide(boxes.lines), wide(boxes.matrices)};
  const cuuint64_t strides[] = {
      wide(boxes.ld * boxes.element_bytes),
      wide((boxes.matrices == 1 ? boxes.ld : boxes.batch_stride) * boxes.element_bytes)};
  const cuuint32_t box[] = {static_cast<cuuint32_t>(128 / boxes.element_bytes),
                            static_cast<cuuint32_t>(boxes.box_lines), 1};
  const cuuint32_t steps[] = {1, 1, 1};
  constexpr CUtensorMapDataType by_size[] = {CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT32};
  const CUresult result = function(
      &map,
      boxes.round_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : by_size[boxes.element_bytes / 2], 3,
      const_cast<void*>(boxes.data),  // NOLINT(cppcoreguidelines-pro-type-const-cast)
      sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

/// Where a box starts in its tensor.
struct Corner {
  int at;      ///< The place in a line.
  int line;    ///< The line.
  int matrix;  ///< The matrix.
};

/// Starts to fetch @p map into TMA's cache.
HEDDLE_DEVICE void prefetch_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to copy the box at @p corner to the shared address @p to. Its bytes arrive at @p barrier.
HEDDLE_DEVICE void load_box(std::uint32_t to, const TensorMap& map, Corner corner,
                            std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(barrier)
      : "memory");
}

/// Like load_box, but to each of the cluster's @p blocks (a bit for each), from one read of L2.
HEDDLE_DEVICE void multicast_box(std::uint32_t to, const TensorMap& map, Corner corner,
                                 std::uint32_t barrier, std::uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
      "cluster"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(barrier), "h"(blocks)
      : "memory");
}

/// Starts to copy the box at the shared address @p from to @p corner.
HEDDLE_DEVICE void store_box(const TensorMap& map, Corner corner, std::uint32_t from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(&map),
      "r"(corner.at), "r"(corner.line), "r"(corner.matrix), "r"(from)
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

/// Starts to fetch the 128 bytes around @p address into L2.
HEDDLE_DEVICE void prefetch_line(const char* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// @}

}  // namespace heddle::backends::ptx
