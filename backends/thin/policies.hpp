/// @file
/// The thin kernel as a bundle of policies, and the ways in which it can run a call.
#pragma once

#include <heddle/backends/plan/choices.hpp>
#include <heddle/backends/plan/job.hpp>
#include <heddle/backends/thin/cost.hpp>
#include <heddle/backends/thin/thin_kernel.hpp>

namespace heddle::backends::thin {

/// Offers @p plan with each number of threads along k. The others go to the short side, then to the
/// long one, and then to more matrices.
inline void offer(const Plan& plan, Choice choice, const CallProfile& call, Offers& offers) {
  const Extents& size = call.size;
  const int side = side_for(plan.sum_bytes);
  const Index shorter = least(size.m, size.n);
  // Under a promise of alignment, no other kernel is sure to take a vector whose `ld` is 1.
  if (shorter > Index{8} * side && !call.has_unaligned_vector()) return;
  // The length of equal pieces of an extent, each of which so many threads can take.
  const auto piece = [&](Index extent, int threads) {
    return static_cast<int>(ceil_div(extent, ceil_div(extent, Index{threads} * side)));
  };
  for (int layers = 1; layers <= block_threads && layers <= most(size.k, 1); layers *= 2) {
    const int narrow = piece(shorter, least(block_threads / layers, 8));
    const int wide = piece(most(size.m, size.n), block_threads / layers / ceil_div(narrow, side));
    choice.tile = Shape{narrow, wide, layers}.transposed(size.m > size.n);
    for_each_slicing(plan, choice, call, [&](const Choice& sliced) {
      offer_if_room<Cost>(plan, sliced, call, offers);
    });
  }
}

/// Whether the thin kernel can compute the Product @p P. It reads whole elements of plain lines,
/// of two whole matrices.
template <class P>
inline constexpr bool takes =
    P::simple && !Packed<typename P::A> && !Packed<typename P::B> && P::plain &&
    (P::precision == Precision::full || P::floats_under(Precision::tf32));

/// Everything that a ThinKernel is made of. Models Bundle.
/// @tparam P     the Product
/// @tparam Mode  whether floats are rounded to tf32, as the description's other kernels do
/// @ingroup thin
template <class Backend, class P, Precision Mode>
struct Policies {
  using Sum = typename P::Sum;                                   ///< The sums' type.
  using Sources = ViewsOf<typename P::Left, typename P::Right>;  ///< The factors' Views.
  static constexpr int side = side_for(sizeof(Sum));  ///< Rows and columns of a thread's sums.

  /// How it reads the Factor @p F.
  template <class F, int Bits = bits_of<typename F::Element>>
  static constexpr FactorPlan factor_plan{
      "by element, into registers", nullptr, OperandRequirement::nothing, Bits, F::along_k, 0, 1};

  /// All of it as a value.
  static constexpr Plan plan{.backend = Backend::name,
                             .family = Family::simt,
                             .instruction = Spelling{} + "multiply-add in " + name_of<Sum>,
                             .tile = {side, side * block_threads, 1},
                             .warps = {1, block_threads / 32, 1},
                             .stages = 0,
                             .shared_bytes = sums_bytes<Sum> + sizeof(Tile<int>),
                             .blocks_per_sm = 2,
                             .rate = simt_rate<Sum>,
                             .sum_bytes = sizeof(Sum),
                             .a = factor_plan<typename P::Left>,
                             .b = factor_plan<typename P::Right>,
                             .fitted = true,
                             .exchanged = false,
                             // It counts in 32 bits, with room for a run or a grid past the end.
                             .count_limit = 1 << 30,
                             .offer = &offer,
                             .doubles = OneOf<Sum, double, c64>};

  /// Enqueues the kernel.
  template <class Unit, Generations CompiledFor, class S, class E>
  static cudaError_t launch(const Sources& sources, const S& /*scheduler*/,
                            const TileWriter<E>& writer, const Launching& how) {
    using AnyLayout =
        Product<Factor<typename P::A, PlainLines<true>, P::Left::conjugate>,
                Factor<typename P::B, PlainLines<true>, P::Right::conjugate>, Sum, Mode>;
    const auto& [context, call, choice] = how;
    const Spread spread = Spread::of(plan, choice.tile, call.size);
    Extents grouped = call.size;
    grouped.batch = ceil_div(call.size.batch, spread.matrices);
    const ThinKernel<AnyLayout, E> kernel{Strided<typename P::A>::of(sources.a),
                                          Strided<typename P::B>::of(sources.b),
                                          spread,
                                          {grouped, choice, nullptr},
                                          static_cast<int>(call.size.batch),
                                          writer};
    const Launch shape{context.blocks_for(kernel.scheduler.items), choice.shared_bytes, 1,
                       choice.early};
    return ptx::launch<Unit, CompiledFor>(kernel, shape, context.device, context.stream);
  }
};

}  // namespace heddle::backends::thin
