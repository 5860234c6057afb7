/// @file
/// What Hopper's kernel asks of a tile, its warps, its stages and its cluster.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/plan/kernel.hpp>

/// @cond
namespace heddle::errors {
// clang-format off
HEDDLE_ERROR(WgmmaTile,
  "a wgmma tile must be a multiple of the step, with M of 64, 128 or 256 and N up to 256 (the "
  "other way round for a column-major output): change tile",
  class tile, class step);
HEDDLE_ERROR(WgmmaWarps,
  "wgmma takes warps<4, 1> or warps<8, 1>, and 64 rows of the tile for each four warps (the other "
  "way round for a column-major output): change or remove warps",
  class tile, class warps);
HEDDLE_ERROR(TileSplitsPartners,
  "for partner<N>, the tile's columns must be a multiple of 2N: change tile",
  class tile, int must_be_multiple_of);
HEDDLE_ERROR(WgmmaStages,
  "wgmma takes 2 to 16 stages: change or remove stages",
  int stages);
HEDDLE_ERROR(ClusterTooLarge,
  "a cluster has 1 or 2 blocks in each direction: change cluster",
  int given, int limit);
HEDDLE_ERROR(ClusterTakesTurns,
  "blocks of a cluster cannot wait for their turn, as slices do under split_k_serial or beside a "
  "reduction: use split_k without a reduction, or remove cluster",
  int blocks);
HEDDLE_ERROR(WgmmaCannotDecode,
  "wgmma takes scales only if slices need not take turns, and a narrow factor along the output's "
  "lines only without tile, warps, cluster, raster, split_k, partner or reductions, into plain "
  "outputs of 16 or 32 bits: remove wgmma and cluster, and mma.sync runs it",
  class a, class b);
HEDDLE_ERROR(WgmmaNarrowDepth,
  "for wgmma, a tile's K of a narrow factor must fill 32, 64 or 128 bytes: change tile",
  class tile);
// clang-format on
}  // namespace heddle::errors
/// @endcond

namespace heddle::backends::pipeline {

/// The first rule of the warp-specialised kernel that the detail::Blueprint @p B breaks.
/// @tparam Exchanged  whether the kernel exchanges the factors
/// @tparam Decodes    whether it can decode them, if they need it
/// @ingroup pipeline
template <class B, bool Exchanged, bool Decodes>
class Rules {
  using Mma = typename B::Mma;
  static constexpr Shape tile = B::geometry.tile.transposed(Exchanged);
  static constexpr Shape warps = B::geometry.warps.transposed(Exchanged);
  static constexpr Shape cluster = B::request.cluster;
  static constexpr int stages = B::geometry.stages;
  static constexpr int narrow_line =
      tile.k * least(bits_of<typename Mma::A>, bits_of<typename Mma::B>) / 8;

 public:
  /// The verdict.
  using Verdict = All<
      Rule<Decodes, errors::WgmmaCannotDecode<typename B::Product::A, typename B::Product::B>>,
      Rule<!Mma::widens || narrow_line == 32 || narrow_line == 64 || narrow_line == 128,
           errors::WgmmaNarrowDepth<typename B::TileFact>>,
      Rule<(tile.m == 64 || tile.m == 128 || tile.m == 256) && tile.n % Mma::n == 0 &&
               tile.n <= 256 && tile.k % Mma::k == 0,
           errors::WgmmaTile<typename B::TileFact, typename B::template Fact<64, Mma::n, Mma::k>>>,
      Rule<(warps.m == 4 || warps.m == 8) && warps.n == 1 && warps.k == 1 && B::divides,
           errors::WgmmaWarps<typename B::TileFact, typename B::WarpsFact>>,
      Rule<tile.n % B::request.reach == 0,
           errors::TileSplitsPartners<typename B::TileFact, B::request.reach>>,
      Rule<stages != 1 && stages <= BlockLayout::most_stages, errors::WgmmaStages<stages>>,
      Rule<B::sums <= most_sum_registers,
           errors::TooManySums<typename B::TileFact, typename B::WarpsFact, B::sums,
                               most_sum_registers>>,
      Rule<cluster.m <= 2 && cluster.n <= 2,
           errors::ClusterTooLarge<most(cluster.m, cluster.n), 2>>,
      Rule<cluster.count() <= 1 || !B::request.serial, errors::ClusterTakesTurns<cluster.count()>>>;
};

}  // namespace heddle::backends::pipeline
