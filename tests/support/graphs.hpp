/// @file
/// CUDA's graphs, with owners.
#pragma once

#include <support/cuda_check.hpp>

#include <memory>

namespace conformance {

/// A handle of CUDA's, with the function that destroys it.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// The graph of what @p enqueue puts in @p stream.
template <class Enqueue>
Owned<cudaGraph_t> captured(cudaStream_t stream, Enqueue enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  return {graph, cudaGraphDestroy};
}

/// @p graph, ready to be launched.
inline Owned<cudaGraphExec_t> instantiated(const Owned<cudaGraph_t>& graph) {
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph.get()));
  return {replay, cudaGraphExecDestroy};
}

}  // namespace conformance
