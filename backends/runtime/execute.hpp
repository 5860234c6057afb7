/// @file
/// Enqueues one call: copies of awkward factors, the GEMM, and the pass that adds slices of k or
/// ends reductions.
#pragma once

#include <heddle/backends/passes/reduce_kernel.hpp>
#include <heddle/backends/passes/repack_kernel.hpp>
#include <heddle/backends/passes/totals_kernel.hpp>
#include <heddle/backends/plan/kernel.hpp>
#include <heddle/backends/runtime/choose.hpp>
#include <heddle/backends/runtime/profile.hpp>
#include <heddle/backends/schedule/group_scheduler.hpp>

#include <boost/hana/for_each.hpp>

namespace heddle::backends {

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
  // What every kernel is given, beside its factors.
  struct Prepared {
    std::conditional_t<P::groups == Grouping::none, RasterScheduler, GroupScheduler<P::groups>>
        scheduler;
    TileWriter<E> writer;
  };

  template <Bundle<E> Policies>
  [[nodiscard]] cudaError_t run_with() const {
    constexpr const Plan& plan = Policies::plan;
    const WorkspaceLayout layout = WorkspaceLayout::of(plan, choice, call);
    typename Policies::Sources sources{};
    cudaError_t error = cudaSuccess;
    supply<parts_of(plan, 0)>(0, job.factors.a, sources.a, plan, layout, error);
    supply<parts_of(plan, 1)>(1, job.factors.b, sources.b, plan, layout, error);
    if constexpr (P::Second::has_left)
      supply<parts_of(plan, 2)>(2, job.factors.a2, sources.a2, plan, layout, error);
    if constexpr (P::Second::has_right)
      supply<parts_of(plan, 3)>(3, job.factors.b2, sources.b2, plan, layout, error);
    const auto [scheduler, writer] = prepare(layout, error);
    if (error == cudaSuccess && scheduler.items > 0)
      error = Policies::template launch<Unit, CompiledFor>(sources, scheduler, writer, *this);
    return finish(writer, error);
  }

  // The matrices that a copy makes of each of factor number `i`, or 0 if it is never copied.
  static constexpr int parts_of(const Plan& plan, int i) {
    return backends::may_copy(plan, plan.factor(i), Promised) ? plan.factor(i).parts : 0;
  }

  // All of a description's kernels share one instance of this, which keeps the build short.
  [[nodiscard, gnu::noinline]] Prepared prepare(const WorkspaceLayout& layout,
                                                cudaError_t& error) const {
    const Turns turns = call.turns(choice.tile.k);
    const Extents size{job.size.m, job.size.n, turns.start + turns.second, job.size.batch};
    const bool serial = choice.slices > 1 && call.request.serial;
    auto* tickets = serial ? reinterpret_cast<unsigned*>(part(layout.flags)) : nullptr;
    const auto scheduler = grouped({size, choice, tickets});
    if (serial && error == cudaSuccess) {
      const Index flags = (scheduler.items / choice.slices + 1) * PartialSums::flags_per_tile;
      error = ptx::clear<Unit>(tickets, static_cast<std::size_t>(flags) * sizeof(unsigned),
                               context.stream);
    }
    const Index ld = round_up(size.n, PartialSums::row_multiple);
    const Index per_plane = call.stored().batch * size.m * ld;
    const PartialSums partials{part(layout.sums),
                               serial ? tickets + PartialSums::flags_per_tile : nullptr,
                               ld,
                               P::groups == Grouping::rows ? 0 : size.m,
                               per_plane,
                               serial ? 0 : P::Second::planes * per_plane,
                               choice.partial_sums()};
    TileWriter<E> writer{job.epilogue, partials, {}};
    if constexpr (E::reduces) {
      writer.folds = PartialFolds::of(part(layout.folds), call.request.folds, size, choice.tile.m,
                                      choice.tile.n, P::groups);
      writer.folds.ends = job.ends;
    }
    return {scheduler, writer};
  }

  [[nodiscard]] auto grouped(const RasterScheduler& plain) const {
    if constexpr (P::groups == Grouping::none) {
      return plain;
    } else {
      return GroupScheduler<P::groups>(plain, job.ends, P::Second::in_turn);
    }
  }

  // Enqueues all that comes after a kernel whose launch ended in `error`.
  [[nodiscard, gnu::noinline]] cudaError_t finish(const TileWriter<E>& writer,
                                                  cudaError_t error) const {
    if constexpr (Reduces) {
      if (writer.partials.slices > 1 && error == cudaSuccess) return reduce(writer.partials);
    }
    if constexpr (E::reduces) {
      if (error == cudaSuccess) error = total<axes[0]>(writer.folds);
      if (error == cudaSuccess) error = total<axes[1]>(writer.folds);
      if (error == cudaSuccess) error = total<axes[2]>(writer.folds);
    }
    return error;
  }

  // Points `to` at factor number `i`, or at a copy of it, which it enqueues.
  template <int Parts, class From, class To>
  [[gnu::noinline]] void supply(int i, const From& from, To& to, [[maybe_unused]] const Plan& plan,
                                [[maybe_unused]] const WorkspaceLayout& layout,
                                [[maybe_unused]] cudaError_t& error) const {
    const Index lines = From::Layout::along == Along::row ? call.extent(i) : call.depth(i);
    const Index ld = from.ld;
    const bool packed = From::Layout::interleave == 0 && from.batch_stride > 0 &&
                        from.batch_stride <= detail::capped_product({lines, ld}) &&
                        job.size.batch <= INT32_MAX;
    if constexpr (HasIndex<To>) {
      to = from;
    } else {
      to = {from.data,  from.ld,      from.batch_stride,
            from.table, from.aligned, packed ? static_cast<int>(job.size.batch - 1) : 0};
    }
    if constexpr (Parts != 0) {
      if (choice.copies[i] && error == cudaSuccess)
        error = copy<Parts>(i, from, to, plan.factor(i), layout);
    }
  }

  // Scales are read where they are.
  template <int Parts, class From, class To, class S>
  void supply(int i, const ScaledView<From, S>& from, ScaledView<To, S>& to, const Plan& plan,
              const WorkspaceLayout& layout, cudaError_t& error) const {
    to.blocks = from.blocks;
    supply<Parts>(i, static_cast<const From&>(from), static_cast<To&>(to), plan, layout, error);
  }

  [[nodiscard]] char* part(Index offset) const {
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(context.workspace));
    return context.workspace + (round_up(address, WorkspaceLayout::alignment) - address) + offset;
  }

  template <int Parts, class From, class To>
  cudaError_t copy(int i, const From& from, To& to, const FactorPlan& plan,
                   const WorkspaceLayout& layout) const {
    const Index matrices = call.factor(i).matrices;
    const CopyShape shape = CopyShape::of(plan, call.extent(i), call.depth(i), matrices);
    char* table = call.factor(i).spares(plan)
                      ? part(layout.tables + bytes_of<void*>(i * job.size.batch))
                      : nullptr;
    to = {part(layout.copies[i]), table != nullptr ? from.ld : shape.ld, shape.batch_stride, false,
          true};
    const RepackKernel<From, To, Parts, typename E::Expression> kernel{
        job.epilogue.tree, P::Second::planes_of(i), from,    to, table,
        call.extent(i),    call.depth(i),           matrices};
    if (table != nullptr) to = {table, from.ld, 0, true, true};
    return ptx::launch<Unit, CompiledFor>(kernel,
                                          {context.blocks_for(kernel.pieces * matrices), 0, 1},
                                          context.device, context.stream);
  }

  [[nodiscard]] cudaError_t reduce(const PartialSums& partials) const {
    using Kernel = ReduceKernel<typename P::Sum, E>;
    const Index runs = partials.per_plane / Kernel::width;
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

  template <Kind Axis>
  [[nodiscard]] cudaError_t total([[maybe_unused]] const PartialFolds& folds) const {
    if constexpr (E::Totals::template has<Axis>) {
      using Kernel = TotalsKernel<E, Axis>;
      const Index results = folds.totals(Axis);
      if (results == 0) return cudaSuccess;
      const Index parts = folds.along(Axis).parts * folds.along(Axis).results / results;
      // As many teams as have a few parts each, and as the GPU can run at once.
      int teams = 1;
      while (teams < Kernel::threads && 8 * teams < parts &&
             results * teams < Index{context.device.sms} * 2 * Kernel::threads)
        teams *= 2;
      const Launch shape{context.blocks_for(ceil_div(results * teams, Kernel::threads)),
                         Kernel::shared_bytes, 1};
      return ptx::launch<Unit, CompiledFor>(Kernel{job.epilogue, folds, teams}, shape,
                                            context.device, context.stream);
    } else {
      return cudaSuccess;
    }
  }
};

}  // namespace heddle::backends
