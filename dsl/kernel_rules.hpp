/// @file
/// What a description asks of a kernel, and the rules that hold for all kernels.
#pragma once

#include <heddle/backends/plan/kernel.hpp>
#include <heddle/dsl/anatomy.hpp>
#include <heddle/dsl/errors.hpp>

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
  template <class S, bool Right, class Op = typename S::Matrix>
  using AlongK = Rule<FactorOf<S, Right>::along_k || !Packed<typename Op::Element> ||
                          !Integer<typename Is::Sum>,
                      errors::PackedNotAlongK<Named<Op>, typename Op::Layout>>;
  using Verdict =
      All<AlongK<typename Is::First::Left, false>, AlongK<typename Is::First::Right, true>,
          AlongK<typename Is::Last::Left, false>, AlongK<typename Is::Last::Right, true>,
          Pieces<Ops>...>;
};
/// @endcond

/// The default tile @p listed, as @p G needs it. Two accumulators each get half of it, and partners
/// must be in one tile.
template <class G, class Mma>
constexpr backends::Shape adapted(backends::Shape listed) {
  constexpr backends::Request request = Anatomy<G>::request();
  const int cells = listed.m * listed.n / Anatomy<G>::planes;
  // wgmma takes a narrow factor's rows 128 at a time, so the other side gives way.
  constexpr bool widens = requires { requires Mma::widens; };
  if (widens && Narrow<typename Anatomy<G>::Product::B>)
    return {cells / listed.n, listed.n, listed.k};
  const bool keeps_width =
      !widens && (listed.m > listed.n || (listed.m == listed.n && request.folds.per_row > 0));
  const int width =
      most((keeps_width ? listed.n : cells / listed.m) / request.reach, 1) * request.reach;
  return {most(least(listed.m, cells / width / 32 * 32), least(listed.m, 32)), width, listed.k};
}

/// One kernel that @p G might compile, as a backends::Kernel is asked about it: a catalogue's @p
/// Row of the backend @p Gpu, on the tile @p TileDims.
/// @tparam OwnStages  if not 0, the stages that it has in place of its default
/// @tparam OwnWarps     if not zeros, the Dims of the warps that it has in place of its default
template <class G, class Gpu, backends::CatalogueRow Row, class TileDims, bool General,
          int OwnStages = 0, class OwnWarps = backends::Dims<0, 0, 0>>
struct Blueprint {
  using Backend = Gpu;                           ///< The backend.
  using Product = typename Anatomy<G>::Product;  ///< What to compute.
  using Mma = typename Row::Mma;                 ///< The instruction.
  using Listed = TileDims;  ///< The tile that the clause or the catalogue gives.
  static constexpr backends::Family family = Row::family;  ///< The instruction's family.
  static constexpr bool general = General;  ///< Whether it is to take factors at any alignment.
  static constexpr bool pinned =
      Schedule<G>::template has<keys::Tile>;  ///< Whether `tile` is given.
  /// The tile, as the kernel sees it.
  static constexpr backends::Shape tile = pinned || OwnWarps::m != 0
                                              ? backends::shape_of<Listed>
                                              : detail::adapted<G, Mma>(backends::shape_of<Listed>);
  using Tile = backends::Dims<tile.m, tile.n, tile.k>;        ///< The same as a type.
  static constexpr bool transposed = Anatomy<G>::transposed;  ///< Whether m and n are exchanged.
  /// What the description and its clauses ask of each call.
  static constexpr backends::Request request = Anatomy<G>::request();
  /// Whether the tile is long enough, along the axes of any reductions, to be worth compiling.
  static constexpr bool suits_folds = [] {
    const backends::Shape first = detail::adapted<G, Mma>(Row::Tiles::set.direct[0]);
    const backends::Shape floor = request.least_for_folds(first);
    return tile.m >= floor.m && tile.n >= floor.n;
  }();
  /// What they ask of the tile, the warps and the stages.
  static constexpr backends::Geometry asked = Schedule<G>::geometry(transposed);
  /// The width of the output's elements, if it and the expression's matrices all have plain lines
  /// of that width that run the same way. Otherwise it is 0.
  static constexpr int uniform_bits = Anatomy<G>::uniform_bits;
  static constexpr int inputs = Anatomy<G>::matrices;  ///< The matrices that the expression reads.
  static constexpr bool laborious = Anatomy<G>::laborious;  ///< Whether the expression takes long.
  /// The size of the factors' k-tiles.
  static constexpr Index stage_bytes =
      Index{Tile::k} *
      (Product::Second::lefts * Tile::m * bits_of<typename Product::A> +
       Product::Second::rights * Tile::n * bits_of<typename Product::B>) /
      8;
  /// The tile, the warps and the stages, with the kernel's defaults.
  static constexpr backends::Geometry geometry = Row::Kernel::template complete<Blueprint>(
      {backends::shape_of<Tile>, OwnWarps::m != 0 ? backends::shape_of<OwnWarps> : asked.warps,
       most(asked.stages, OwnStages)});
  using Warps =
      backends::Dims<geometry.warps.m, geometry.warps.n, geometry.warps.k>;  ///< The warps.
  /// Whether each warp's share of the tile is whole steps.
  static constexpr bool divides = Tile::m % (Warps::m * Mma::m) == 0 &&
                                  Tile::n % (Warps::n * Mma::n) == 0 &&
                                  Tile::k % (Warps::k * Mma::k) == 0;
  /// A thread's registers for sums.
  static constexpr int sums =
      Anatomy<G>::planes * backends::sum_registers<Mma>(geometry.tile, geometry.warps);

  /// A shape in an error, as the user would write it.
  template <int M, int N, int K>
  using Fact = backends::Dims<transposed ? N : M, transposed ? M : N, K>;
  using TileFact = Fact<Tile::m, Tile::n, Tile::k>;      ///< The tile, in an error.
  using WarpsFact = Fact<Warps::m, Warps::n, Warps::k>;  ///< The warps, in an error.
};

/// The policies that the kernel @p K makes of the Blueprint @p B, and whether they are legal.
template <class B, backends::Kernel<B> K>
class Candidate {
  template <auto Bytes>
  using Exceeded =
      errors::SharedMemoryExceeded<typename B::Backend, typename B::TileFact, B::geometry.stages,
                                   Bytes, B::Backend::shared_bytes>;
  // Policies count bytes in an int, so a ring that might overflow one is not laid out.
  static constexpr Index ring_bytes = most(B::geometry.stages, 1) * B::stage_bytes;
  using RingRule = FirstError<Rule<ring_bytes <= 1 << 24, Exceeded<ring_bytes>>>;
  template <class Policies>
  struct MemoryRule : FirstError<Rule<Policies::plan.shared_bytes <= B::Backend::shared_bytes,
                                      Exceeded<Policies::plan.shared_bytes>>> {};

 public:
  static constexpr bool wanted = K::template wants<B>;  ///< Whether it is worth compiling.
  /// Its policies. They are instantiated only if its geometry is legal.
  using Bundle = typename K::template Bundle<B>;
  /// The first rule that it breaks.
  using Verdict =
      typename InTurn<typename K::template Rules<B>, RingRule, MemoryRule<Bundle>>::Verdict;
};

}  // namespace heddle::detail
