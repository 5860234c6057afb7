/// @file
/// From a Job, whose types say much of it, to the plain values from which its kernel is chosen.
#pragma once

#include <heddle/backends/plan/effort.hpp>
#include <heddle/backends/plan/job.hpp>
#include <heddle/backends/plan/workspace.hpp>

namespace heddle::backends {

/// How the @p view of factor number @p i of @p call lies in memory.
template <class T, class L>
[[gnu::noinline]] FactorState state_of(const View<T, L>& view, const CallProfile& call, int i) {
  const Index mn = call.extent(i);
  const Index k = call.depth(i);
  // A copy that is to stand in for one of a table's matrices must have room for their `ld`.
  const Index longest_ld = CopyShape::plain_ld(L::along == Along::row ? k : mn, bits_of<T>);
  const Index matrices = view.table || view.batch_stride != 0 ? call.size.batch : 1;
  return {backends::requirement_met(view, mn, k, call.size.batch), bits_of<T>,
          view.data == nullptr ? 0 : matrices,
          view.table && !view.aligned && L::interleave == 0 && view.ld % per_chunk<T> == 0 &&
              view.ld <= longest_ld};
}
/// That of a gathered factor. Without rows it has no memory, but is still read: as zeros.
template <class T, class L>
FactorState state_of(const IndexedView<T, L>& view, const CallProfile& call, int i) {
  FactorState state = backends::state_of(static_cast<const View<T, L>&>(view), call, i);
  // Hopper's quick loader takes whole chunks, and has 32 bits for the distance between rows.
  if (bytes_of<T>(view.ld) > INT32_MAX || call.depth(i) % per_chunk<T> != 0)
    state.meets = least(state.meets, OperandRequirement::alignment);
  if (view.index.count == 0) state.matrices = 1;
  return state;
}
/// That of a factor which the call does not have.
inline FactorState state_of(Absent /*view*/, const CallProfile& /*call*/, int /*i*/) { return {}; }

/// All that the choice of a kernel for @p job depends on.
template <class P, class E>
CallProfile profile_of(const Job<P, E>& job, const Request& request, const Context& context) {
  const Extents& size = job.size;
  // Only the maps of the factors follow a table of pointers.
  const auto result_meets = [&](const auto& view) {
    return least(backends::requirement_met(view, size.m, size.n, size.batch),
                 view.table ? OperandRequirement::alignment : OperandRequirement::tensor_map);
  };
  auto inputs_meet =
      E::Stores::uniform ? OperandRequirement::tensor_map : OperandRequirement::nothing;
  nodes::for_each_leaf<false>(job.epilogue.stores(), [&]<class Node>(const Node& leaf) {
    if constexpr (nodes::InputOf<Node, Kind::matrix>) {
      if (leaf.view.data != nullptr) inputs_meet = least(inputs_meet, result_meets(leaf.view));
    }
  });
  auto outputs_meet = OperandRequirement::tensor_map;
  E::Stores::for_each(job.epilogue.stores(), [&](int /*number*/, const auto& out) {
    outputs_meet = least(outputs_meet, result_meets(out));
  });
  CallProfile call{job.size,
                   request,
                   {},
                   {},
                   bits_of<typename E::Element>,
                   E::inputs,
                   inputs_meet,
                   outputs_meet,
                   effort_of<typename E::Expression>,
                   context.workspace_bytes,
                   context.sms(),
                   context.limited(),
                   context.device.shared_bytes,
                   context.device.clusters,
                   context.device.l2_bytes,
                   context.device.rates};
  call.second_k = job.second_k;
  call.outputs = E::outputs;
  call.a = backends::state_of(job.factors.a, call, 0);
  call.b = backends::state_of(job.factors.b, call, 1);
  call.a2 = backends::state_of(job.factors.a2, call, 2);
  call.b2 = backends::state_of(job.factors.b2, call, 3);
  return call;
}

}  // namespace heddle::backends
