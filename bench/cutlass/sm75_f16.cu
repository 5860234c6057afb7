#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm75_f16() {
  const Kind<cutlass::half_t, cutlass::half_t, float, cutlass::arch::Sm75, GemmShape<16, 8, 8>>
      kind{"sm75", "f16,f16,f16"};
  return two_stages(kind);
}
