#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_s8() {
  const Kind<int8_t, int32_t, int32_t, cutlass::arch::Sm80, GemmShape<16, 8, 32>> kind{"sm80",
                                                                                       "s8,s8,s32"};
  return {kind.tile<128, 256, 128, 3>(), kind.tile<256, 128, 128, 3>(),
          kind.tile<128, 128, 128, 3>(), kind.tile<128, 128, 64, 4>()};
}
