#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::wmma_f16() {
  const Kind<cutlass::half_t, cutlass::half_t, float, cutlass::arch::Sm70, GemmShape<16, 16, 16>,
             Row, Column, cutlass::arch::OpClassWmmaTensorOp>
      kind{"wmma", "f16,f16,f16"};
  return two_stages(kind);
}
