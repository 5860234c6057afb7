#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_f16_cr() { return sm80_f16<Column, Row>(); }
