/// @file
/// What a call keeps in the workspace, and where.
#pragma once

#include <heddle/backends/epilogue/partial_sums.hpp>
#include <heddle/backends/plan/plan.hpp>

namespace heddle::backends {

/// The shape of a factor's copy.
struct CopyShape {
  Index ld;            ///< The leading dimension.
  Index batch_stride;  ///< Elements from one matrix to the next, or 0 if there is only one.
  Index bytes;         ///< The size of all of it.

  /// The leading dimension for whole lines of some @p length, whose elements have so many @p bits.
  /// Long lines start on a line of L2, and short ones on a sector.
  static Index plain_ld(Index length, int bits) {
    return round_up(length, (length > 4096 / bits ? 1024 : 256) / bits);
  }

  /// The copy that @p plan reads of some @p matrices of @p mn x @p k.
  [[gnu::noinline]] static CopyShape of(const FactorPlan& plan, Index mn, Index k, Index matrices) {
    const Index length = plan.along_k ? k : mn;
    const Index lines = plan.along_k ? mn : k;
    const Index ld = plan.interleave == 0 ? plain_ld(length, plan.bits)
                                          : capped_product({lines, plan.interleave});
    const Index each = capped_product(
        {ld, plan.interleave == 0 ? lines : ceil_div(length, plan.interleave), plan.parts});
    const Index bytes =
        capped_product({each, matrices, ceil_div(plan.bits, 8)}) / ceil_div(8, plan.bits);
    return {ld, matrices == 1 ? 0 : each, bytes};
  }
};

/// The bytes of one slice's partial sums, for a problem of @p size.
inline Index slice_bytes(const Extents& size, int sum_bytes) {
  return capped_product(
      {size.batch, size.m, round_up(size.n, PartialSums::row_multiple), sum_bytes});
}

/// The most slices that are considered when no clause gives their number. Shorter slices, or more
/// partial sums than this, cost more to add than they save.
inline int most_slices(const Extents& size, const Plan& plan) {
  const Index by_memory = (Index{48} << 20) / most(slice_bytes(size, plan.sum_bytes), 1);
  const int shortest = plan.rate > 256 ? 256 : 128;
  return static_cast<int>(most(least(least(size.k / shortest, by_memory), 1024), 1));
}

/// The parts of a workspace, as offsets from its first aligned byte.
/// @ingroup plan
struct WorkspaceLayout {
  static constexpr Index alignment = 256;  ///< Of each part.

  Index copies[most_factors] = {};  ///< Each factor's copy.
  Index tables = 0;  ///< For copies that spare matrices: a table of pointers for each factor.
  Index sums = 0;    ///< The partial sums.
  Index flags = 0;   ///< For slices that take turns: the counter of tickets, and then the flags.
  Index folds = 0;   ///< The States of reductions.
  Index end = 0;     ///< Just past the last part.

  /// The layout for running @p plan in the way of @p choice.
  [[gnu::noinline]] static WorkspaceLayout of(const Plan& plan, const Choice& choice,
                                              const CallProfile& call) {
    const Extents& size = call.size;
    WorkspaceLayout layout;
    const auto take = [&](Index bytes) {
      return std::exchange(layout.end, layout.end + round_up(bytes, alignment));
    };
    bool spares = false;
    for (int i = 0; i < most_factors; ++i) {
      if (!choice.copies[i]) continue;
      const FactorState& given = call.factor(i);
      layout.copies[i] =
          take(CopyShape::of(plan.factor(i), call.extent(i), call.depth(i), given.matrices).bytes);
      spares |= given.spares(plan.factor(i));
    }
    layout.tables = take(spares ? capped_product({most_factors, size.batch, sizeof(void*)}) : 0);
    const bool serial = choice.slices > 1 && call.request.serial;
    const int copies = choice.partial_sums() == 1 ? 0 : (serial ? 1 : choice.slices);
    layout.sums = take(capped_product({copies, slice_bytes(call.stored(), plan.sum_bytes)}));
    // Counted for the smallest tile that any kernel might take, so that the need is one number.
    const Index down =
        capped_product({call.stored().batch, ceil_div(size.m, least(plan.tile.m, 32))});
    const Index tiles =
        capped_product({down + (call.request.groups == Grouping::rows ? size.batch : 0),
                        ceil_div(size.n, least(plan.tile.n, 16))});
    layout.flags = take(
        serial ? capped_product({tiles + 1, PartialSums::flags_per_tile, sizeof(unsigned)}) : 0);
    if (call.request.folds.any()) {
      layout.folds = take(PartialFolds::of(nullptr, call.request.folds, size, choice.tile.m,
                                           choice.tile.n, call.request.groups)
                              .bytes);
    }
    return layout;
  }

  /// The workspace that holds it, wherever that starts.
  [[nodiscard]] Index bytes() const { return end == 0 ? 0 : end + alignment; }
};

/// Whether a @p factor of @p plan may be copied. Under a promise of alignment, only copies that a
/// kernel cannot do without are compiled. One that splits floats or decodes may have no general
/// twin to fall back on.
constexpr bool may_copy(const Plan& plan, const FactorPlan& factor, bool promised) {
  if (factor.bits == 0 || factor.indexed) return false;
  return factor.requirement == OperandRequirement::copy || plan.a.parts + plan.b.parts > 2 ||
         (plan.decodes && plan.family == Family::wgmma) ||
         (factor.requirement != OperandRequirement::nothing && !promised);
}

/// A workspace that lets any of @p plans take its fastest way, whatever the factors' alignment.
/// @param second_k  as in CallProfile
inline Index ample_workspace(Plans plans, const Extents& size, Index second_k,
                             const Request& request) {
  CallProfile call{};
  call.size = size;
  call.second_k = second_k;
  call.request = request;
  call.a = call.b = call.a2 = call.b2 = {OperandRequirement::nothing, 0, size.batch, true};
  if (request.groups != Grouping::none) call.a.matrices = call.a2.matrices = 1;
  if (request.groups == Grouping::depth) call.b.matrices = call.b2.matrices = 1;
  Index bytes = 0;
  for (const Plan& plan : plans) {
    Choice choice;
    const Shape floor = request.least_for_folds(plan.tile);
    choice.tile = plan.fitted ? Shape{most(floor.m, 64), most(floor.n, width_step), 1} : plan.tile;
    choice.slices = request.fixed_slices() != 0 ? request.fixed_slices() : most_slices(size, plan);
    for (int i = 0; i < most_factors; ++i)
      choice.copies[i] = may_copy(plan, plan.factor(i), request.aligned);
    bytes = most(bytes, WorkspaceLayout::of(plan, choice, call).bytes());
  }
  return bytes;
}

}  // namespace heddle::backends
