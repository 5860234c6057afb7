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
  // A copy that is to stand in for one of a table's matrices must have room for their `ld`.
  const Index longest_ld = CopyShape::plain_ld(L::along == Along::row ? size.k : mn, bits_of<T>);
  return {backends::requirement_met(view, mn, size.k, size.batch), bits_of<T>,
          view.table || view.batch_stride != 0 ? size.batch : 1,
          view.table && !view.aligned && L::interleave == 0 && view.ld % per_chunk<T> == 0 &&
              view.ld <= longest_ld};
}

/// All that the choice of a kernel for @p job depends on.
template <class P, class E>
CallProfile profile_of(const Job<P, E>& job, const Request& request, const Context& context) {
  const Extents& size = job.size;
  constexpr bool alike =
      E::Layout::interleave == 0 && E::Expression::template rows_of<bits_of<typename E::Element>>;
  // Only the maps of the factors follow a table of pointers.
  const auto result_meets = [&](const auto& view) {
    return least(backends::requirement_met(view, size.m, size.n, size.batch),
                 view.table ? OperandRequirement::alignment : OperandRequirement::tensor_map);
  };
  auto inputs_meet = alike ? OperandRequirement::tensor_map : OperandRequirement::nothing;
  nodes::for_each_leaf<false>(job.epilogue.tree, [&]<class Node>(const Node& leaf) {
    if constexpr (nodes::InputOf<Node, Kind::matrix>) {
      if (leaf.view.data != nullptr) inputs_meet = least(inputs_meet, result_meets(leaf.view));
    }
  });
  return {job.size,
          request,
          backends::state_of(job.a, job.size.m, job.size),
          backends::state_of(job.b, job.size.n, job.size),
          bits_of<typename E::Element>,
          E::Expression::matrices,
          inputs_meet,
          result_meets(job.epilogue.out),
          effort_of<typename E::Expression>,
          context.workspace_bytes,
          context.sms(),
          context.limited(),
          context.device.shared_bytes,
          context.device.clusters,
          context.device.l2_bytes,
          context.device.rates};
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
  // A kernel's arguments.
  template <class A, class B>
  struct Prepared {
    A a;
    B b;
    RasterScheduler scheduler;
    TileWriter<E> writer;
    cudaError_t error;
  };

  template <Bundle<E> Policies>
  [[nodiscard]] cudaError_t run_with() const {
    constexpr const Plan& plan = Policies::plan;
    const auto [a, b, scheduler, writer, error] =
        prepare<typename Policies::SourceA, typename Policies::SourceB,
                backends::may_copy(plan, plan.a, Promised) ? plan.a.parts : 0,
                backends::may_copy(plan, plan.b, Promised) ? plan.b.parts : 0>(plan);
    if (error != cudaSuccess) return error;
    return finish(writer.partials,
                  Policies::template launch<Unit, CompiledFor>(a, b, scheduler, writer, *this));
  }

  // Enqueues all that comes before the kernel of `plan`. A factor of no parts is never copied.
  // Most of a description's kernels share one instance of this, which keeps the build short.
  template <class A, class B, int PartsA, int PartsB>
  [[nodiscard, gnu::noinline]] Prepared<A, B> prepare(const Plan& plan) const {
    const Extents& size = job.size;
    const WorkspaceLayout layout = WorkspaceLayout::of(plan, choice, call);
    A a = source<A>(job.a, size.m);
    B b = source<B>(job.b, size.n);
    cudaError_t error = cudaSuccess;
    if constexpr (PartsA != 0) {
      if (choice.copy_a)
        error = copy<PartsA>(job.a, a, plan.a, size.m, call.a, layout.a, layout.tables);
    }
    if constexpr (PartsB != 0) {
      if (choice.copy_b && error == cudaSuccess)
        error = copy<PartsB>(job.b, b, plan.b, size.n, call.b, layout.b,
                             layout.tables + size.batch * Index{sizeof(void*)});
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
    return {a, b, scheduler, {job.epilogue, partials}, error};
  }

  // Enqueues all that comes after a kernel whose launch ended in `error`.
  [[nodiscard, gnu::noinline]] cudaError_t finish(const PartialSums& partials,
                                                  cudaError_t error) const {
    if constexpr (Reduces) {
      if (partials.slices > 1 && error == cudaSuccess) return reduce(partials);
    }
    return error;
  }

  // A factor of `mn` rows or columns, as a kernel is given it.
  template <class To, class From>
  [[nodiscard]] To source(const From& view, Index mn) const {
    const Index lines = From::Layout::along == Along::row ? mn : job.size.k;
    const Index ld = view.ld;
    const bool packed = From::Layout::interleave == 0 && view.batch_stride > 0 &&
                        view.batch_stride <= detail::capped_product({lines, ld}) &&
                        job.size.batch <= INT32_MAX;
    return {view.data,  view.ld,      view.batch_stride,
            view.table, view.aligned, packed ? static_cast<int>(job.size.batch - 1) : 0};
  }

  [[nodiscard]] char* part(Index offset) const {
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(context.workspace));
    return context.workspace + (round_up(address, WorkspaceLayout::alignment) - address) + offset;
  }

  // Enqueues the copy of a factor, and points `to` at it.
  template <int Parts, class From, class To>
  [[gnu::noinline]] cudaError_t copy(const From& from, To& to, FactorPlan plan, Index mn,
                                     const FactorState& state, Index offset,
                                     Index table_offset) const {
    const Index matrices = state.matrices;
    const CopyShape shape = CopyShape::of(plan, mn, job.size.k, matrices);
    char* table = state.spares(plan) ? part(table_offset) : nullptr;
    to = {part(offset), table != nullptr ? from.ld : shape.ld, shape.batch_stride, false, true};
    const RepackKernel<From, To, Parts, typename E::Expression> kernel{
        job.epilogue.tree, from, to, table, mn, job.size.k, matrices};
    if (table != nullptr) to = {table, from.ld, 0, true, true};
    return ptx::launch<Unit, CompiledFor>(kernel,
                                          {context.blocks_for(kernel.pieces * matrices), 0, 1},
                                          context.device, context.stream);
  }

  [[nodiscard]] cudaError_t reduce(const PartialSums& partials) const {
    using Kernel = ReduceKernel<typename P::Sum, E>;
    const Index runs = partials.per_slice / Kernel::width;
    int teams = 1;
    // The teams decide the order of the additions, so under `invariant` only the slices count.
    while (teams < (call.request.invariant ? 8 : 32) && 8 * teams < partials.slices &&
           (call.request.invariant || runs * teams < Index{context.sms()} * 2 * Kernel::threads))
      teams *= 2;
    const Launch shape{context.blocks_for(ceil_div(runs * teams, Kernel::threads)),
                       Kernel::shared_bytes, 1};
    return ptx::launch<Unit, CompiledFor>(Kernel{job.epilogue, partials, job.size, teams}, shape,
                                          context.device, context.stream);
  }
};

}  // namespace heddle::backends
