#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_f16_rc() {
  const F16Sm80<Row, Column> kind{"sm80", "f16,f16,f16"};
  Kernels all = sm80_f16<Row, Column>();
  all.insert(all.end(), {kind.tile<64, 256, 64, 3>(), kind.tile<64, 128, 64, 4, 32, 64>(),
                         kind.tile<64, 64, 64, 5, 32, 32>(), kind.tile<32, 128, 64, 4, 32, 32>(),
                         kind.tile<128, 128, 64, 3, 64, 64, true>(),
                         kind.tile<64, 128, 64, 4, 32, 64, true>()});
  return all;
}
