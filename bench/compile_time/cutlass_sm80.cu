// One f16 GEMM by CUTLASS for SM80: a 128x256x64 tile in 3 stages.
#include "../cutlass/instantiate.cuh"

cutlass_peers::Kernel multiply() {
  using namespace cutlass_peers;
  return F16Sm80<Row, Column>{"sm80", "f16,f16,f16"}.tile<128, 256, 64, 3>();
}
