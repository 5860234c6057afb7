// `cuTensorMapEncodeTiled`, after its page in the manual of CUDA's driver.

#include "tensor_map.hpp"

#include "fault.hpp"

#include <emulator/hopper.hpp>

#include <cstring>

namespace heddle::emulator {
namespace {

constexpr std::uint64_t seal = 0x7E4503'3A9;

template <class... Pieces>
void demand(bool rule, const Pieces&... pieces) {
  if (!rule) fail("invalid tensor map: ", pieces...);
}

void demand_modelled(bool modelled, const char* what) {
  if (!modelled) fail("the emulator's tensor maps have no ", what);
}

}  // namespace

Tensor Tensor::of(const CUtensorMap& map) {
  Tensor tensor;
  std::memcpy(&tensor, &map, sizeof(tensor));
  demand(tensor.seal == emulator::seal, "it was never encoded");
  return tensor;
}

// The page also pictures each stride as spanning the dimension before it. That is no requirement:
// the driver takes dimensions that overlap, or that come in any order.
CUresult encode_tensor_map(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* data,
                           const cuuint64_t* sizes, const cuuint64_t* strides,
                           const cuuint32_t* box, const cuuint32_t* steps,
                           CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                           CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  constexpr int bytes_of[] = {1, 2, 4, 4, 8, 8, 2,
                              4, 8, 2, 4, 4, 4};  // Later types are Blackwell's.
  demand(map != nullptr && reinterpret_cast<std::uintptr_t>(map) % 64 == 0,
         "its own address is no multiple of 64");
  demand(unsigned{type} < std::size(bytes_of), "Hopper has no data type ", type);
  demand(rank >= 1 && rank <= most_dimensions, "a rank of ", rank);
  demand(data != nullptr && reinterpret_cast<std::uintptr_t>(data) % 16 == 0, "the address ", data,
         " is null or no multiple of 16");
  demand(swizzle <= CU_TENSOR_MAP_SWIZZLE_128B, "Hopper has no swizzle ", swizzle);
  demand(promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B, "there is no L2 promotion ", promotion);
  demand(fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE || type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
         "integers cannot be filled with NaN");
  demand_modelled(interleave == CU_TENSOR_MAP_INTERLEAVE_NONE, "interleave");
  demand_modelled(fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, "fill with NaN");
  demand_modelled(
      type != CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ && type != CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ,
      "flush to zero");

  Tensor tensor{static_cast<char*>(data),
                {1, 1, 1, 1, 1},
                {bytes_of[type]},
                {1, 1, 1, 1, 1},
                static_cast<std::int16_t>(rank),
                static_cast<std::int16_t>(16 << swizzle),
                type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
                seal};
  for (unsigned i = 0; i < rank; ++i) {
    demand(sizes[i] >= 1 && sizes[i] <= 1ULL << 32, "a size of ", sizes[i], " in dimension ", i);
    demand(box[i] >= 1 && box[i] <= 256, "a box of ", box[i], " in dimension ", i);
    demand(steps[i] >= 1 && steps[i] <= 8, "an element stride of ", steps[i], " in dimension ", i);
    tensor.sizes[i] = static_cast<std::int64_t>(sizes[i]);
    tensor.box[i] = static_cast<std::int16_t>(box[i]);
    if (i == 0) continue;
    demand_modelled(steps[i] == 1, "element strides");
    demand(strides[i - 1] % 16 == 0 && strides[i - 1] < 1ULL << 40, "a stride of ", strides[i - 1],
           " bytes in dimension ", i);
    tensor.strides[i] = static_cast<std::int64_t>(strides[i - 1]);
  }
  const int line = tensor.box[0] * bytes_of[type];
  demand(line % 16 == 0, "a box's line of ", line, " bytes is no multiple of 16");
  if (swizzle != CU_TENSOR_MAP_SWIZZLE_NONE) {
    demand(line <= tensor.swizzle, "a box's line of ", line, " bytes is longer than its swizzle");
    demand_modelled(line == tensor.swizzle, "lines that are shorter than their swizzle");
  }
  static_assert(sizeof(tensor) <= sizeof(*map));
  std::memcpy(map, &tensor, sizeof(tensor));
  return CUDA_SUCCESS;
}

}  // namespace heddle::emulator
