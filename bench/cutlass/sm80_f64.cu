#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_f64() {
  const Kind<double, double, double, cutlass::arch::Sm80, GemmShape<8, 8, 4>> kind{"sm80",
                                                                                   "f64,f64,f64"};
  return {kind.tile<128, 128, 16, 3, 32, 64>(), kind.tile<128, 64, 16, 3, 64, 32>(),
          kind.tile<64, 64, 16, 4, 32, 32>()};
}
