#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_tf32() {
  const Kind<float, float, float, cutlass::arch::Sm80, GemmShape<16, 8, 8>> kind{"sm80",
                                                                                 "f32,f32,f32"};
  return {kind.tile<128, 256, 32, 3>(), kind.tile<256, 128, 32, 3>(), kind.tile<128, 128, 32, 3>(),
          kind.tile<128, 128, 16, 4>()};
}
