/// @file
/// What the lowering and the planner ask of a kernel, a catalogue and a backend.
#pragma once

#include <heddle/backends/epilogue/tile_writer.hpp>
#include <heddle/backends/plan/job.hpp>
#include <heddle/backends/schedule/raster_scheduler.hpp>
#include <heddle/backends/tile/concepts.hpp>
#include <heddle/backends/tile/tile_sets.hpp>
#include <heddle/core/verdict.hpp>

/// @cond
namespace heddle::errors {
// clang-format off
HEDDLE_ERROR(TooManySums,
  "a thread's sums do not fit its registers: use a smaller tile or more warps",
  class tile, class warps, int needs_registers, int limit);
// clang-format on
}  // namespace heddle::errors
/// @endcond

namespace heddle::backends {

/// A bundle of policies: one kernel that is ready to compile.
///
/// It has its `plan`, the `Sources` that are the Views in which it reads the factors, and `launch`,
/// which enqueues it for the Epilogue @p E.
/// @ingroup concepts
template <class B, class E>
concept Bundle = requires(const typename B::Sources& sources, const RasterScheduler& scheduler,
                          const TileWriter<E>& writer, const Launching& how) {
  { B::plan } -> std::convertible_to<Plan>;
  { B::template launch<void, 0>(sources, scheduler, writer, how) } -> std::same_as<cudaError_t>;
};

/// A main loop, with all that the rest of the library needs to know about it.
///
/// - `complete` gives defaults to what a Geometry leaves open.
/// - `wants` says whether a default tile is worth compiling for a description.
/// - `Rules` has the `Verdict` on the detail::Blueprint @p B, and `Bundle` its policies.
/// - `needs_workspace` says whether it cannot run an instruction without one.
/// - `offer` lists its ways to run a call, with their costs, starting from the plainest.
/// @ingroup concepts
template <class K, class B>
concept Kernel = requires(Geometry asked, const Plan& plan, Choice plainest,
                          const CallProfile& call, Offers& offers) {
  { K::template complete<B>(asked) } -> std::same_as<Geometry>;
  { K::template wants<B> } -> std::convertible_to<bool>;
  typename K::template Rules<B>::Verdict;
  typename K::template Bundle<B>;
  { K::template needs_workspace<typename B::Mma> } -> std::convertible_to<bool>;
  K::offer(plan, plainest, call, offers);
};

/// One instruction of a backend's catalogue, and the Kernel that runs it.
///
/// A description takes the first row that accepts its Product and agrees with its clauses. Only
/// then is the row's Mma policy instantiated.
/// @ingroup concepts
template <class R>
concept CatalogueRow = requires {
  { R::accepts } -> std::convertible_to<bool>;
  { R::family } -> std::convertible_to<Family>;
  typename R::Kernel;
  typename R::Mma;
  typename R::Tiles;
};

/// A row as data. Models CatalogueRow.
/// @ingroup plan
template <class KernelType, class Accepts, Family F, class MmaPolicy, class DefaultTiles>
struct RowData {
  /// Whether the instruction can compute the product.
  static constexpr bool accepts = Accepts::value;
  static constexpr Family family = F;  ///< The instruction's family.
  using Kernel = KernelType;           ///< What runs it.
  using Mma = MmaPolicy;               ///< The instruction.
  using Tiles = DefaultTiles;          ///< Its `set` is compiled if no clause names a tile.
};

/// The RowData of a kernel @p K. The condition becomes a type, as nvcc would otherwise keep its
/// text, and misspell it for the host compiler wherever a user's code names a policy.
/// @ingroup plan
template <class K, bool Accepts, Family F, class MmaPolicy, class Tiles>
using KernelRow = RowData<K, std::bool_constant<Accepts>, F, MmaPolicy, Tiles>;

/// A generation of GPUs: the code that `runs_in` it, and its `Catalogue` for the Product @p P,
/// which is a Hana sequence of rows, fastest first. Sm75 explains the constants.
/// @ingroup concepts
template <class B, class P>
concept Backend = requires {
  { B::name } -> std::convertible_to<const char*>;
  { B::needs } -> std::convertible_to<const char*>;
  { B::runs_in } -> std::convertible_to<Generations>;
  { B::asynchronous } -> std::convertible_to<bool>;
  { B::shared_bytes } -> std::convertible_to<int>;
  typename B::template Catalogue<P>;
};

}  // namespace heddle::backends
