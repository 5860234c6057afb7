/// @file
/// The rules that a kernel's tile, warps and stages must keep.
#pragma once

#include <heddle/dsl/anatomy.hpp>
#include <heddle/dsl/verdict.hpp>

namespace heddle::detail {

/// That GPUs can read and write the operands of @p G in their layouts.
template <class G, class Operands = typename Anatomy<G>::Operands>
struct LayoutRules;
/// @cond
template <class G, class... Ops>
struct LayoutRules<G, hana::basic_tuple<hana::basic_type<Ops>...>> {
  using Is = Anatomy<G>;
  template <class Op, int N = Op::Layout::interleave>
  using Pieces = Rule<N == 0 || (power_of_two_in(N) == N && N >= per_chunk<typename Op::Element>),
                      errors::InterleaveUnsupported<Named<Op>, N, per_chunk<typename Op::Element>>>;
  using Verdict = All<Rule<Is::FactorA::along_k || !Packed<typename Is::A::Element>,
                           errors::PackedNotAlongK<Named<typename Is::A>, typename Is::A::Layout>>,
                      Rule<Is::FactorB::along_k || !Packed<typename Is::B::Element>,
                           errors::PackedNotAlongK<Named<typename Is::B>, typename Is::B::Layout>>,
                      Pieces<Ops>...>;
};
/// @endcond

/// One kernel that @p G might compile: a catalogue @p Row of @p Backend, on a tile.
/// @tparam Tile     the Dims of the tile, as the kernel sees it
/// @tparam General  whether it is to take factors at any alignment
template <class G, class Backend, class Row, class Tile, bool General>
class Candidate {
  using Shape = backends::Shape;
  using S = Schedule<G>;
  using P = typename Anatomy<G>::Product;
  using Mma = typename Row::Mma;
  static constexpr bool transposed = Anatomy<G>::transposed;
  static constexpr backends::Request request = S::request(transposed);
  static constexpr backends::Geometry asked = S::geometry(transposed);
  static constexpr backends::Geometry geometry = Row::template complete<Backend, P>(
      {backends::shape_of<Tile>, asked.warps, asked.stages}, General);
  static constexpr Shape tile = geometry.tile;
  static constexpr Shape warps = geometry.warps;
  static constexpr Shape step = backends::shape_of<Mma>;

  // A Shape in an error, as the user would write it.
  template <int M, int N, int K>
  using Shown = backends::Dims<transposed ? N : M, transposed ? M : N, K>;
  using TileFact = Shown<tile.m, tile.n, tile.k>;
  using WarpsFact = Shown<warps.m, warps.n, warps.k>;
  using StepFact = Shown<step.m, step.n, step.k>;

  static constexpr bool whole_chunks() {
    if constexpr (backends::Mma<Mma>) {
      return (Mma::ReaderA::along_k ? tile.k : tile.m) % per_chunk<typename P::A> == 0 &&
             (Mma::ReaderB::along_k ? tile.k : tile.n) % per_chunk<typename P::B> == 0;
    }
    return true;
  }
  template <class F>
  static constexpr bool whole_pieces(int mn) {
    const int length = F::along_k ? tile.k : mn;
    return F::Layout::interleave == 0 || power_of_two_in(length) == length;
  }

  static constexpr bool divides = tile.m % (warps.m * step.m) == 0 &&
                                  tile.n % (warps.n * step.n) == 0 &&
                                  tile.k % (warps.k * step.k) == 0;
  static constexpr int sums = backends::sum_registers<Mma>(tile, warps);
  using LockstepRules = FirstError<
      Rule<request.cluster.count() <= 1, errors::ClusterNeedsWgmma<Backend>>,
      Rule<Backend::asynchronous || geometry.stages <= 2,
           errors::TooManyStages<geometry.stages, 2>>,
      Rule<warps.count() <= 32, errors::TooManyThreads<WarpsFact, warps.count(), 32>>,
      Rule<divides, errors::TileNotDivisible<TileFact, WarpsFact, StepFact>>,
      Rule<whole_chunks(), errors::TileLinesRagged<TileFact>>,
      Rule<whole_pieces<typename P::Left>(tile.m) && whole_pieces<typename P::Right>(tile.n),
           errors::TileSplitsPieces<TileFact>>,
      Rule<sums <= 256, errors::TooManySums<TileFact, WarpsFact, sums, 256>>>;

  using HopperRules = FirstError<
      Rule<OneOf<Constant<tile.m>, Constant<64>, Constant<128>, Constant<256>> &&
               tile.n % step.n == 0 && tile.n <= 256 && tile.k % step.k == 0,
           errors::WgmmaTile<TileFact, Shown<64, step.n, step.k>>>,
      Rule<(warps.m == 4 || warps.m == 8) && warps.n == 1 && warps.k == 1 && divides,
           errors::WgmmaWarps<TileFact, WarpsFact>>,
      Rule<geometry.stages != 1 && geometry.stages <= 16, errors::WgmmaStages<geometry.stages>>,
      Rule<sums <= 192, errors::TooManySums<TileFact, WarpsFact, sums, 192>>,
      Rule<request.cluster.m <= 2 && request.cluster.n <= 2,
           errors::ClusterTooLarge<most(request.cluster.m, request.cluster.n), 2>>,
      Rule<request.cluster.count() <= 1 || !request.serial,
           errors::ClusterTakesTurns<request.cluster.count()>>>;

  template <auto Bytes>
  using Exceeded = errors::SharedMemoryExceeded<Backend, TileFact, geometry.stages, Bytes,
                                                Backend::shared_bytes>;
  // Policies count bytes in an int, so a ring that might overflow one is not laid out.
  static constexpr Index ring_bytes =
      Index{most(geometry.stages, 1)} * tile.k *
      (tile.m * bits_of<typename P::A> + tile.n * bits_of<typename P::B>) / 8;
  using RingRule = FirstError<Rule<ring_bytes <= 1 << 24, Exceeded<ring_bytes>>>;
  template <class Bundle>
  struct MemoryRule : FirstError<Rule<Bundle::plan.shared_bytes <= Backend::shared_bytes,
                                      Exceeded<Bundle::plan.shared_bytes>>> {};

 public:
  /// Its policies. They are instantiated only if its geometry is legal.
  using Bundle =
      typename Row::template Bundle<Backend, P, Tile, backends::Dims<warps.m, warps.n, warps.k>,
                                    geometry.stages, General, S::template has<keys::Tile>,
                                    S::template has<keys::Aligned>>;
  /// The first rule that it breaks.
  using Verdict = typename InTurn<
      std::conditional_t<Row::family == backends::Family::wgmma, HopperRules, LockstepRules>,
      RingRule, MemoryRule<Bundle>>::Verdict;
};

}  // namespace heddle::detail
