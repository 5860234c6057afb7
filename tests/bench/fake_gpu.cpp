#include "fake_gpu.hpp"

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <optional>

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
struct CUevent_st {
  double time;
};
struct CUgraph_st {
  double duration;
};
struct CUgraphExec_st {
  double duration;
};

namespace {

double now = 0;
std::optional<double> captured;
cudaError_t state = cudaSuccess;

template <class Object>
cudaError_t create(Object** handle, double value) {
  *handle = new Object{value};
  return cudaSuccess;
}

cudaError_t destroy(auto* handle) {
  delete handle;
  return cudaSuccess;
}

}  // namespace

void fake_gpu::spend(double microseconds) { (captured ? *captured : now) += microseconds; }
void fake_gpu::fault() { state = cudaErrorIllegalAddress; }

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  std::strcpy(properties->name, "Fake GPU");
  properties->l2CacheSize = fake_gpu::cache_bytes;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return state; }
cudaError_t cudaDeviceSynchronize() { return state; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return state; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  if (bytes > std::size_t{1} << 28) return cudaErrorMemoryAllocation;
  *data = std::malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes, cudaStream_t) {
  std::memset(data, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event, 0); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return state; }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  event->time = now;
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  *milliseconds = static_cast<float>((stop->time - start->time) / 1000);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) {
  if (captured) return cudaErrorIllegalState;
  captured = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t* graph) {
  if (!captured) return cudaErrorIllegalState;
  create(graph, *captured);
  captured.reset();
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long) {
  return create(executable, graph->duration);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t) {
  fake_gpu::spend(executable->duration);
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)
