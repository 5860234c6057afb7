/// @file
/// Tensor maps, which tell TMA the shape of a tensor and of the box in which it is moved.
#pragma once

#include <heddle/backends/ptx/driver.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// One dimension of a tensor, after the one that is contiguous.
struct Axis {
  Index size;    ///< Its length.
  Index stride;  ///< The elements from one place in it to the next.
};

/// A tensor of @p Rank dimensions, and the box in which TMA is to move it.
template <int Rank>
struct Boxes {
  const void* data;            ///< The first element.
  int element_bytes;           ///< 1, 2 or 4.
  bool round_to_tf32;          ///< Whether floats are rounded on their way in.
  int box_lines;               ///< Lines in a box.
  Index length;                ///< Elements in a line.
  Array<Axis, Rank - 1> axes;  ///< The lines, and then the other dimensions.
  bool reads_ahead = true;     ///< Whether L2 fetches 256 bytes of a line at a time, and not 128.
  int box_bytes = 128;         ///< The length of a box's lines, and of its swizzle: 32, 64 or 128.
};

/// What TMA reads its Boxes from. A kernel gets it as a parameter.
using TensorMap = CUtensorMap;

/// Encodes @p boxes in @p map.
template <int Rank>
cudaError_t encode(TensorMap& map, const Boxes<Rank>& boxes) {
  if (tensor_map_encoder() == nullptr) return cudaErrorInsufficientDriver;
  cuuint64_t sizes[std::size_t{Rank}] = {static_cast<cuuint64_t>(boxes.length)};
  cuuint64_t strides[std::size_t{Rank - 1}] = {};
  for (int i = 0; i < Rank - 1; ++i) {
    sizes[i + 1] = static_cast<cuuint64_t>(boxes.axes[i].size);
    strides[i] = static_cast<cuuint64_t>(most(boxes.axes[i].stride * boxes.element_bytes, 16));
  }
  const cuuint32_t box[] = {static_cast<cuuint32_t>(boxes.box_bytes / boxes.element_bytes),
                            static_cast<cuuint32_t>(boxes.box_lines), 1, 1};
  const cuuint32_t steps[] = {1, 1, 1, 1};
  constexpr CUtensorMapDataType by_size[] = {CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT32};
  constexpr CUtensorMapSwizzle by_line[] = {CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B,
                                            CU_TENSOR_MAP_SWIZZLE_128B};
  const CUresult result = tensor_map_encoder()(
      &map,
      boxes.round_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : by_size[boxes.element_bytes / 2],
      Rank,
      const_cast<void*>(boxes.data),  // NOLINT(cppcoreguidelines-pro-type-const-cast)
      sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, by_line[boxes.box_bytes / 64],
      boxes.reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return static_cast<cudaError_t>(result);  // The driver and the runtime number their errors alike.
}

/// Where a box starts in its tensor.
struct Corner {
  int at;        ///< The place in a line.
  int line;      ///< The line.
  int matrix;    ///< The matrix.
  int part = 0;  ///< The place in the fourth dimension, which each map puts to its own use.
};

/// @}

}  // namespace heddle::backends::ptx
