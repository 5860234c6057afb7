#include "instantiate.cuh"

cutlass_peers::Kernels cutlass_peers::sm80_f16_rr() { return sm80_f16<Row, Row>(); }
