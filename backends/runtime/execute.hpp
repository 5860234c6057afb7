/// @file
/// Enqueues one call: copies of awkward factors, the GEMM, and the second pass of split-K.
#pragma once

#include <heddle/backends/passes/reduce_kernel.hpp>
#include <heddle/backends/passes/repack_kernel.hpp>
#include <heddle/backends/plan/effort.hpp>
#include <heddle/backends/plan/kernel.hpp>
#include <heddle/backends/runtime/choose.hpp>

#include <boost/hana/for_each.hpp>

namespace heddle::backends {

/// How a factor of @p mn rows or columns lies in memory, in a problem of @p size.
template <class T, class L>
FactorState state_of(const View<T, L>& view, Index mn, const Extents& size) {
  return {backends::requirement_met(view, mn, size.k, size.batch), bits_of<T>,
          view.table || view.batch_stride != 0 ? size.batch : 1};
}

/// All that the choice of a kernel for @p job depends on.
template <class P, class E>
CallProfile profile_of(const Job<P, E>& job, const Request& request, const Context& context) {
  const Extents& size = job.size;
  constexpr bool alike =
      E::Layout::interleave == 0 && E::Expression::template rows_of<bits_of<typename E::Element>>;
  auto inputs_meet = alike ? OperandRequirement::tensor_map : OperandRequirement::nothing;
  nodes::for_each_leaf<false>(job.epilogue.tree, [&]<class Node>(const Node& leaf) {
    if constexpr (nodes::InputOf<Node, Kind::matrix>) {
      if (leaf.view.data != nullptr)
        inputs_meet =
            least(inputs_meet, backends::requirement_met(leaf.view, size.m, size.n, size.batch));
    }
  });
  return {job.size,
          request,
          backends::state_of(job.a, job.size.m, job.size),
          backends::state_of(job.b, job.size.n, job.size),
          bits_of<typename E::Element>,
          E::Expression::matrices,
          inputs_meet,
          backends::requirement_met(job.epilogue.out, size.m, size.n, size.batch),
          effort_of<typename E::Expression>,
          context.workspace_bytes,
          context.sms(),
          context.limited(),
          context.device.shared_bytes,
          context.device.clusters};
}

/// The outcome of a call whose launches ended in @p error.
[[gnu::noinline]] inline Status launched(cudaError_t error) {
  if (error != static_shared_memory_error) return detail::from_cuda(error, "launch the kernel");
  return refuse(StatusCode::unsupported_device,
                {"the function given to `map` has static shared memory, which leaves the kernel's "
                 "own misaligned or too small: make it a multiple of 1024 bytes, and ask for fewer "
                 "`stages`"});
}

/// The launches of one call, once a Choice is made.
/// @tparam Unit         the translation unit
/// @tparam CompiledFor  the generations whose code holds the kernels
/// @tparam Promised     whether the factors are promised to be aligned
/// @tparam Reduces      whether a second pass may be chosen
/// @ingroup runtime
template <class Unit, Generations CompiledFor, bool Promised, bool Reduces, class P, class E>
struct Execution : Launching {
  const Job<P, E>& job;  ///< What to compute.

  /// Enqueues it all, with the chosen one of @p bundles, a Hana sequence of types.
  [[nodiscard]] Status run(auto bundles) const {
    int number = 0;
    cudaError_t error = cudaSuccess;
    hana::for_each(bundles, [&]<class Policies>(hana::basic_type<Policies> /*bundle*/) {
      if (number++ == choice.plan) error = run_with<Policies>();
    });
    // Under `max_sms`, the stream's next kernel would start on the SMs that are to stay free.
    if (error == cudaSuccess && context.limited() && context.device.built_for >= 900)
      error = ptx::hold_back_next_kernel<Unit>(context.stream);
    return backends::launched(error);
  }

 private:
  template <Bundle<E> Policies>
  [[nodiscard]] cudaError_t run_with() const {
    const Extents& size = job.size;
    const WorkspaceLayout layout = WorkspaceLayout::of(Policies::plan, choice, call);
    typename Policies::SourceA a{job.a.data, job.a.ld, job.a.batch_stride, job.a.table,
                                 job.a.aligned};
    typename Policies::SourceB b{job.b.data, job.b.ld, job.b.batch_stride, job.b.table,
                                 job.b.aligned};
    cudaError_t error = cudaSuccess;
    if constexpr (backends::may_copy(Policies::plan, Policies::plan.a, Promised)) {
      if (choice.copy_a)
        error = copy<Policies::plan.a.parts>(job.a, a, Policies::plan.a, size.m, call.a.matrices,
                                             layout.a);
    }
    if constexpr (backends::may_copy(Policies::plan, Policies::plan.b, Promised)) {
      if (choice.copy_b && error == cudaSuccess)
        error = copy<Policies::plan.b.parts>(job.b, b, Policies::plan.b, size.n, call.b.matrices,
                                             layout.b);
    }

    const bool serial = choice.slices > 1 && call.request.serial;
    auto* tickets = serial ? reinterpret_cast<unsigned*>(part(layout.flags)) : nullptr;
    const RasterScheduler scheduler{size, choice, tickets};
    if (serial && error == cudaSuccess) {
      const Index flags = (scheduler.items / choice.slices + 1) * PartialSums::flags_per_tile;
      error = ptx::clear<Unit>(tickets, static_cast<std::size_t>(flags) * sizeof(unsigned),
                               context.stream);
    }
    const Index ld = round_up(size.n, PartialSums::row_multiple);
    const PartialSums partials{part(layout.sums),
                               serial ? tickets + PartialSums::flags_per_tile : nullptr,
                               ld,
                               size.m,
                               serial ? 0 : size.batch * size.m * ld,
                               choice.partial_sums()};
    if (error != cudaSuccess) return error;
    error = Policies::template launch<Unit, CompiledFor>(
        a, b, scheduler, TileWriter<E>{job.epilogue, partials}, *this);
    if constexpr (Reduces) {
      if (partials.slices > 1 && error == cudaSuccess) error = reduce(partials);
    }
    return error;
  }

  [[nodiscard]] char* part(Index offset) const {
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(context.workspace));
    return context.workspace + (round_up(address, WorkspaceLayout::alignment) - address) + offset;
  }

  // Enqueues the copy of a factor, and points `to` at it.
  template <int Parts, class From, class To>
  cudaError_t copy(const From& from, To& to, FactorPlan plan, Index mn, Index matrices,
                   Index offset) const {
    const CopyShape shape = CopyShape::of(plan, mn, job.size.k, matrices);
    to = {part(offset), shape.ld, shape.batch_stride, false, true};
    const RepackKernel<From, To, Parts, typename E::Expression> kernel{
        job.epilogue.tree, from, to, mn, job.size.k, matrices};
    return ptx::launch<Unit, CompiledFor>(kernel,
                                          {context.blocks_for(kernel.pieces * matrices), 0, 1},
                                          context.device, context.stream);
  }

  [[nodiscard]] cudaError_t reduce(const PartialSums& partials) const {
    using Kernel = ReduceKernel<typename P::Sum, E>;
    const Index runs = partials.per_slice / Kernel::width;
    int teams = 1;
    // The teams decide the order of the additions, so under `invariant` only the slices count.
    while (teams < 8 && 8 * teams < partials.slices &&
           (call.request.invariant || runs * teams < Index{context.sms()} * 2 * Kernel::threads))
      teams *= 2;
    const Launch shape{context.blocks_for(ceil_div(runs * teams, Kernel::threads)),
                       Kernel::shared_bytes, 1};
    return ptx::launch<Unit, CompiledFor>(Kernel{job.epilogue, partials, job.size, teams}, shape,
                                          context.device, context.stream);
  }
};

}  // namespace heddle::backends
