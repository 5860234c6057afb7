/// @file
/// What the multistage kernel asks of a tile, its warps and its stages.
#pragma once

#include <heddle/backends/plan/kernel.hpp>

/// @cond
namespace heddle::errors {
// clang-format off
HEDDLE_ERROR(ClusterNeedsWgmma,
  "only Hopper's wgmma kernels have clusters: remove cluster",
  class backend);
HEDDLE_ERROR(TooManyStages,
  "sm70 and sm75 load through registers, with 1 or 2 stages: ask for fewer, or use sm80",
  int stages, int limit);
HEDDLE_ERROR(TileNotDivisible,
  "in each direction, the tile must be a multiple of the warps times the instruction's step: "
  "change tile or warps",
  class tile, class warps, class step);
HEDDLE_ERROR(TileSplitsPieces,
  "along the lines of an interleaved factor, the tile must be a power of two: change tile",
  class tile);
HEDDLE_ERROR(TileLinesRagged,
  "each line of a factor's tile must be a multiple of 16 bytes: make the tile larger",
  class tile);
HEDDLE_ERROR(WarpsSplitPartners,
  "for partner<N>, each warp's share of the tile's columns must be a multiple of 2N: change tile "
  "or warps",
  class tile, class warps, int must_be_multiple_of);
HEDDLE_ERROR(TooManyThreads,
  "a block has at most 32 warps: use fewer",
  class warps, int in_all, int limit);
// clang-format on
}  // namespace heddle::errors
/// @endcond

namespace heddle::backends::multistage {

/// The first rule of the multistage kernel that the detail::Blueprint @p B breaks.
/// @ingroup multistage
template <class B>
class Rules {
  using P = typename B::Product;
  using Mma = typename B::Mma;
  using TileFact = typename B::TileFact;
  using WarpsFact = typename B::WarpsFact;
  static constexpr Shape tile = B::geometry.tile;
  static constexpr int warps = B::geometry.warps.count();
  static constexpr int stages = B::geometry.stages;

  static constexpr bool whole_chunks =
      (Mma::ReaderA::along_k ? tile.k : tile.m) % per_chunk<typename P::A> == 0 &&
      (Mma::ReaderB::along_k ? tile.k : tile.n) % per_chunk<typename P::B> == 0;
  template <class F>
  static constexpr bool whole_pieces(int mn) {
    if constexpr (std::is_same_v<F, Absent>) {
      return true;
    } else {
      const int length = F::along_k ? tile.k : mn;
      return F::Layout::interleave == 0 || power_of_two_in(length) == length;
    }
  }

 public:
  /// The verdict.
  using Verdict = All<
      Rule<B::request.cluster.count() <= 1, errors::ClusterNeedsWgmma<typename B::Backend>>,
      Rule<B::Backend::asynchronous || stages <= 2, errors::TooManyStages<stages, 2>>,
      Rule<warps <= 32, errors::TooManyThreads<WarpsFact, warps, 32>>,
      Rule<B::divides, errors::TileNotDivisible<TileFact, WarpsFact,
                                                typename B::template Fact<Mma::m, Mma::n, Mma::k>>>,
      Rule<tile.n % (B::Warps::n * B::request.reach) == 0,
           errors::WarpsSplitPartners<TileFact, WarpsFact, B::request.reach>>,
      Rule<whole_chunks, errors::TileLinesRagged<TileFact>>,
      Rule<whole_pieces<typename P::Left>(tile.m) && whole_pieces<typename P::Right>(tile.n) &&
               whole_pieces<typename P::Second::Left>(tile.m) &&
               whole_pieces<typename P::Second::Right>(tile.n),
           errors::TileSplitsPieces<TileFact>>,
      Rule<B::sums <= 256, errors::TooManySums<TileFact, WarpsFact, B::sums, 256>>>;
};

}  // namespace heddle::backends::multistage
