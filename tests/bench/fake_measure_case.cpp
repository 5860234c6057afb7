// The real source, compiled for the fake GPU.
#include "measure_case.cu"  // NOLINT(bugprone-suspicious-include)
