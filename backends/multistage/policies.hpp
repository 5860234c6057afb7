/// @file
/// The bundle of policies that makes one kernel of the shared main loop.
#pragma once

#include <heddle/backends/load/async_loader.hpp>
#include <heddle/backends/load/pair_loader.hpp>
#include <heddle/backends/load/scale_loader.hpp>
#include <heddle/backends/load/shifted_loader.hpp>
#include <heddle/backends/multistage/cost.hpp>
#include <heddle/backends/multistage/gemm_kernel.hpp>
#include <heddle/backends/plan/choices.hpp>
#include <heddle/backends/plan/kernel.hpp>
#include <heddle/backends/tile/quad_mma.hpp>

namespace heddle::backends::multistage {

/// The policies of one factor: its stage, and the loader that fills it.
/// @tparam Given    the Factor as the user has it
/// @tparam R        the Reader that empties the stage
/// @tparam General  whether the kernel takes the factor as it is. Otherwise it wants it aligned,
///                  and small elements that run the wrong way are first turned in the workspace
/// @tparam Grouped  whether its tiles may start anywhere along k
/// @ingroup multistage
template <class Given, Reader R, int MN, int K, int Threads, bool Asynchronous, int Stages,
          int KSteps, bool General, bool Grouped>
struct FactorPolicies {
  using T = typename Given::Element;  ///< The element type.
  /// Whether the kernel reads a turned copy.
  static constexpr bool turned =
      !General && reading_of<Given, R::along_k, true> == Reading::strided;
  /// The Factor whose elements the kernel reads.
  using Read =
      std::conditional_t<turned, Factor<T, PlainLines<R::along_k>>, typename Given::Unscaled>;
  using Stage = typename R::template Stage<MN, K>;  ///< The StageLayout.
  /// Whether the tile is so small that pairs of elements are the quickest way in.
  static constexpr bool by_pairs = reading_of<Read, R::along_k, !General> == Reading::shifted &&
                                   Asynchronous && Stages != 1 && !Grouped &&
                                   backends::suits_pairs<Read, Stage>(Threads);
  /// How it reads it.
  static constexpr Reading reading =
      by_pairs ? Reading::pairs : reading_of<Read, R::along_k, !General>;

  /// What copies the elements. With two stages a copy has no time to spare, and with one it has
  /// nowhere to land.
  using Elements = std::conditional_t<
      Asynchronous && (Stages > 1) &&
          (reading == Reading::chunks || (reading == Reading::elements && bits_of<T> >= 32)),
      AsyncLoader<Read, Stage, Threads, reading, (Stages > 2 ? KSteps : 1)>,
      std::conditional_t<
          by_pairs, PairLoader<Read, Stage, Threads>,
          ThroughRegisters<Read, Stage, Threads, reading, (Stages > 1 ? KSteps : 1)>>>;
  /// The Loader.
  using Copier =
      std::conditional_t<is_scaled<Given>,
                         ScaledLoader<Elements, typename Given::Blocks, Stage, Threads>, Elements>;
  static_assert(StageLayout<Stage> && Loader<Copier>);

  using Source = typename Copier::Source;              ///< The View that it reads.
  static constexpr int registers = Copier::registers;  ///< Those that hold data on its way.

  /// What the kernel asks of the factor.
  static constexpr OperandRequirement requirement =
      turned ? OperandRequirement::copy
             : (reading == Reading::chunks && bits_of<T> < 128 ? OperandRequirement::alignment
                                                               : OperandRequirement::nothing);
  /// The same as a value.
  static constexpr FactorPlan plan{Copier::name,
                                   Stage::name,
                                   requirement,
                                   bits_of<T>,
                                   Read::along_k,
                                   Read::Layout::interleave,
                                   1,
                                   reading != Reading::chunks && reading != Reading::shifted,
                                   !Copier::asynchronous,
                                   Read::indexed};
};

/// Those of a second product's factor that it does not have.
template <Reader R, int MN, int K, int Threads, bool Asynchronous, int Stages, int KSteps,
          bool General, bool Grouped>
struct FactorPolicies<Absent, R, MN, K, Threads, Asynchronous, Stages, KSteps, General, Grouped> {
  using Source = Absent;               ///< It has no View.
  static constexpr int registers = 0;  ///< It takes no registers.
  static constexpr FactorPlan plan{};  ///< It has no plan.
};

/// Offers @p plan on its one tile, with each number of slices that is worth a look.
inline void offer(const Plan& plan, Choice plainest, const CallProfile& call, Offers& offers) {
  for_each_slicing(plan, plainest, call,
                   [&](const Choice& choice) { offer_if_room<Cost>(plan, choice, call, offers); });
}

/// Everything that a GemmKernel is made of. Models Bundle. `lowered_t` names one of these.
/// @tparam Backend      the generation, which decides how tiles are copied
/// @tparam P            the Product
/// @tparam Tile, Warps  the Dims of the block's tile and of its grid of warps
/// @tparam General      whether the kernel takes factors at any alignment
/// @tparam InOrder      whether it must add k from start to end
/// @tparam FoldRoom     the shared memory that its BlockFolds take
/// @ingroup multistage
template <class Backend, class MmaPolicy, class P, class Tile, class Warps, int Stages,
          bool General, Family F, bool InOrder, int FoldRoom>
struct Policies {
  static_assert(backends::Mma<MmaPolicy>);
  /// Whether each warp widens a long strip of weights for a single step of sums, as for a few
  /// tokens. Its time then goes by the count of its instructions, so it spends as few as it can on
  /// loads and addresses, and an SM takes a fourth block to keep issuing.
  static constexpr bool slim = !std::is_same_v<typename Deepened<MmaPolicy>::type, MmaPolicy> &&
                               Backend::asynchronous && !General &&
                               Tile::m * Tile::n == Warps::m * Warps::n * 16 * 16 &&
                               Tile::k % (Warps::k * 128) == 0;
  /// The instruction.
  using Mma = std::conditional_t<slim, typename Deepened<MmaPolicy>::type, MmaPolicy>;
  static constexpr int tile_m = Tile::m;                            ///< Rows of the block's tile.
  static constexpr int tile_n = Tile::n;                            ///< Its columns.
  static constexpr int tile_k = Tile::k;                            ///< Its depth.
  static constexpr int warps_m = Warps::m;                          ///< Warps down it.
  static constexpr int warps_n = Warps::n;                          ///< Warps across it.
  static constexpr int warps_k = Warps::k;                          ///< Warps that share each sum.
  static constexpr int stages = Stages;                             ///< Tiles in shared memory.
  static constexpr int threads = 32 * warps_m * warps_n * warps_k;  ///< Threads in a block.
  static constexpr int k_steps = tile_k / (warps_k * Mma::k);  ///< A warp's steps along a tile.
  /// The steps over which a tile's copies are spread. Each batch of them costs three instructions.
  static constexpr int copying_steps = slim ? 1 : k_steps;
  static constexpr bool in_order = InOrder;  ///< Whether it adds k from start to end.

  using Second = typename P::Second;  ///< The SecondProduct.
  /// The policies of a left Factor.
  template <class Given>
  using LeftOf =
      FactorPolicies<Given, typename Mma::ReaderA, tile_m, tile_k, threads, Backend::asynchronous,
                     Stages, copying_steps, General, P::groups == Grouping::depth>;
  /// Those of a right one.
  template <class Given>
  using RightOf =
      FactorPolicies<Given, typename Mma::ReaderB, tile_n, tile_k, threads, Backend::asynchronous,
                     Stages, copying_steps, General, P::groups == Grouping::depth>;
  using Left = LeftOf<typename P::Left>;           ///< The left factor's policies.
  using Right = RightOf<typename P::Right>;        ///< The right factor's.
  using Left2 = LeftOf<typename Second::Left>;     ///< Those of a second product's left factor.
  using Right2 = RightOf<typename Second::Right>;  ///< Those of its right factor.
  using StageA = typename Left::Stage;             ///< The left factor's StageLayout.
  using StageB = typename Right::Stage;            ///< The right factor's.
  using LoaderA = typename Left::Copier;           ///< The left factor's Loader.
  using LoaderB = typename Right::Copier;          ///< The right factor's.
  /// The Views of the factors that it reads.
  using Sources = Factors<typename Left::Source, typename Right::Source, typename Left2::Source,
                          typename Right2::Source>;
  /// Through which a warp's sums leave.
  using Staging =
      StagingTile<typename Mma::Sum, Mma::m, tile_n / warps_n, Mma::n, warps_k, Second::planes>;

  /// Whether the lines of all that it reads run along k.
  static constexpr bool all_along_k = Left::plan.along_k && Right::plan.along_k &&
                                      (Left2::plan.along_k || !Second::has_left) &&
                                      (Right2::plan.along_k || !Second::has_right);
  static constexpr int a_bytes = Second::lefts * StageA::bytes;  ///< Of a stage's left factors.
  /// The size of a stage.
  static constexpr int stage_bytes = a_bytes + Second::rights * StageB::bytes;
  /// Roughly the registers that a thread needs. The last term is for its addresses and counters.
  static constexpr int registers =
      Second::planes * backends::sum_registers<Mma>(shape_of<Tile>, shape_of<Warps>) +
      2 * backends::fragment_registers<Mma>(
              {Second::lefts * tile_m, Second::rights * tile_n, tile_k}, shape_of<Warps>) +
      Left::registers + Right::registers + Left2::registers + Right2::registers +
      (General && !(Left::by_pairs && Right::by_pairs) ? 96 : 72);
  /// Blocks that must fit an SM's 65536 registers. Unless it is `slim`, a thread gets 160 at
  /// least, as its epilogue would otherwise spill.
  static constexpr int blocks_per_sm =
      least(most(65536 / (threads * least(most(registers, slim ? 128 : 160), 256)), 1), 12);

  /// Whether its main loop needs nearly all the registers that it has.
  static constexpr bool crowded = registers - (General ? 48 : 24) >
                                  least(65536 / (threads * blocks_per_sm), 256) - 32;

  /// All of it as a value.
  static constexpr Plan plan{
      Backend::name,
      F,
      Mma::instruction,
      shape_of<Tile>,
      shape_of<Warps>,
      Stages,
      most(Stages * stage_bytes, warps_m * warps_n * Staging::bytes + FoldRoom),
      blocks_per_sm,
      Mma::rate / (Second::lefts * Second::rights),
      Second::planes * sizeof(typename Mma::Sum),
      Left::plan,
      Right::plan,
      false,
      false,
      INT64_MAX,
      &offer,
      false,
      OneOf<typename Mma::Sum, double, c64>,
      Second::planes,
      Left2::plan,
      Right2::plan,
      FoldRoom,
      0,
      !Integer<typename P::Sum> && F != Family::simt &&
          (is_coded<typename P::Left> || is_coded<typename P::Right>)};

  /// Enqueues the kernel.
  template <class Unit, Generations CompiledFor, class S, class E>
  static cudaError_t launch(const Sources& sources, const S& scheduler, const TileWriter<E>& writer,
                            const Launching& how) {
    const auto& [context, call, choice] = how;
    const GemmKernel<Policies, E, S> kernel{sources, call.turns(tile_k), scheduler, writer,
                                            call.request.folds};
    // A block finds a group by walking from the last one that it had, so it stays for several.
    const Index blocks =
        S::groups == Grouping::none
            ? scheduler.items
            : least(scheduler.items, call.sms * resident_blocks(plan, choice, call));
    const Launch shape{context.blocks_for(blocks), choice.shared_bytes, 1, choice.early};
    return ptx::launch<Unit, CompiledFor>(kernel, shape, context.device, context.stream);
  }
};

}  // namespace heddle::backends::multistage
