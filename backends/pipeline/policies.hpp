/// @file
/// The bundle of policies that makes one Hopper kernel, and its launch.
#pragma once

#include <heddle/backends/pipeline/specialised_kernel.hpp>

namespace heddle::backends::pipeline {

/// Everything that a SpecialisedKernel is made of. `lowered_t` names one of these.
/// @tparam P            the Product
/// @tparam Tile, Warps  the Dims of the widest tile and of the warps that multiply
/// @tparam Stages       the stages, or 0 for as many as fit
/// @tparam General      whether it takes factors that TMA cannot address
/// @tparam Fitted       whether each launch chooses the tile's width
/// @tparam Aligned      whether a general kernel's factors are promised to be aligned
/// @ingroup pipeline
template <class Backend, class MmaPolicy, class P, class Tile, class Warps, int Stages,
          bool General, bool Fitted, bool Aligned>
struct Policies {
  using Mma = MmaPolicy;                  ///< The instruction.
  static constexpr int tile_m = Tile::m;  ///< Rows of the tile.
  static constexpr int tile_n = Tile::n;  ///< Columns of the widest.
  static constexpr int tile_k = Tile::k;  ///< Its depth.
  /// Columns of the narrowest.
  static constexpr int narrowest = Fitted ? Mma::n : tile_n;
  static constexpr int panels = tile_k / Mma::k;  ///< Panels of each factor in a stage.
  static constexpr int warps = Warps::m;          ///< Warps that multiply.
  /// A warpgroup's blocks of 64 rows.
  static constexpr int row_blocks = tile_m / (warps * Mma::m);
  static constexpr bool general = General;  ///< Whether it does without TMA's loads.
  /// A coordinate, or a number of tiles or steps. TMA's have 32 bits.
  using Count = std::conditional_t<General, Index, int>;

  /// A multiplying thread's registers for sums.
  static constexpr int sums = sum_registers<Mma>(shape_of<Tile>, shape_of<Warps>);
  /// Threads that load. One warp can drive TMA, but only a whole warpgroup can give up registers.
  /// Without TMA each factor has a warpgroup, if that leaves the sums enough of them.
  static constexpr int loaders =
      General && sums <= 128 && tile_n <= 128 ? 256 : (General || warps == 8 ? 128 : 32);
  static constexpr int threads = 32 * warps + loaders;  ///< Threads in a block.

  /// The most registers that threads can start with.
  static constexpr int registers = least(65536 / threads / 8 * 8, 256);
  /// Those that multiplying threads then have.
  static constexpr int consumer_registers =
      most(General ? 120 + 32 * least(ceil_div(sums, 64), 3) : 240, registers);
  /// Those that are left for each loading thread.
  static constexpr int loader_registers =
      registers - (consumer_registers - registers) * 32 * warps / loaders;
  /// What a multiplying thread has beyond its sums and addresses, to hold the last tile's results.
  static constexpr int spare_registers = warps == 4 || Mma::run_length > 0 ? 0 : 192 - sums;

  /// The matrices that the left factor is read as: 2 if it is split.
  static constexpr int parts_a = Mma::splits && std::is_same_v<typename P::A, float> ? 2 : 1;
  /// The same for the right factor.
  static constexpr int parts_b = Mma::splits && std::is_same_v<typename P::B, float> ? 2 : 1;

  /// The loader of the Factor @p F, read as @p T.
  template <class F, class T, bool AlongK, int Rows, int Parts>
  using LoaderOf = std::conditional_t<
      General,
      GatherLoader<F, AlongK, panel_rows(Rows, AlongK),
                   (loaders == 256 && loader_registers >= 104 ? 64 : 32), Aligned>,
      TmaLoader<T, AlongK, Parts>>;
  /// The left factor's loader.
  using LoaderA = LoaderOf<typename P::Left, typename Mma::A, Mma::a_along_k, tile_m, parts_a>;
  /// The right factor's.
  using LoaderB = LoaderOf<typename P::Right, typename Mma::B, Mma::b_along_k, tile_n, parts_b>;
  using SourceA = typename LoaderA::Source;  ///< The View of the left factor that it reads.
  using SourceB = typename LoaderB::Source;  ///< That of the right factor.
  /// Through which a warp's sums leave, if not in boxes.
  using StagingTile = backends::StagingTile<typename Mma::Sum, 8, least(tile_n, 128), Mma::n>;

  /// What it fixes of its shared memory. Without TMA the loads set the pace, so a BoxWriter would
  /// only take time to compile.
  static constexpr BlockPlan block{panels,
                                   warps,
                                   Stages,
                                   StagingTile::bytes,
                                   Fitted && Mma::a_along_k,
                                   Mma::b_along_k,
                                   row_blocks > 1 || General ? -1 : 3};
  /// Settles the rest in @p choice.
  static void lay_out(Choice& choice, const CallProfile& call) { block.lay_out(choice, call); }

  /// The shared memory of its narrowest tile and fewest stages, with the larger way out.
  static constexpr int least_shared_bytes() {
    Choice choice;
    choice.tile = {tile_m, narrowest, tile_k};
    choice.stages = most(Stages, 2);
    choice.boxes = StagingTile::bytes > 2 * box_bytes ? 0 : 2;
    return block.layout(choice, tile_m).bytes();
  }

  /// How it reads the Factor @p F.
  template <class F, class T, class Loader>
  static constexpr FactorPlan factor_plan(bool along_k, int parts) {
    const bool as_given =
        F::along_k == along_k && std::is_same_v<typename F::Element, T> && parts == 1;
    const OperandRequirement requirement =
        General ? OperandRequirement::nothing
                : (as_given ? OperandRequirement::tensor_map : OperandRequirement::copy);
    return {Loader::name, "swizzled", requirement, bits_of<T>, along_k, 0, parts};
  }

  /// All of it as a value.
  static constexpr Plan plan{
      Backend::name,
      Family::wgmma,
      Mma::instruction,
      shape_of<Tile>,
      shape_of<Warps>,
      Stages,
      least_shared_bytes(),
      1,
      Mma::rate,
      sizeof(typename Mma::Sum),
      factor_plan<typename P::Left, typename Mma::A, LoaderA>(Mma::a_along_k, parts_a),
      factor_plan<typename P::Right, typename Mma::B, LoaderB>(Mma::b_along_k, parts_b),
      Fitted,
      &lay_out};

  /// Enqueues the kernel.
  template <class Unit, Generations CompiledFor, class E>
  static cudaError_t launch(const SourceA& a, const SourceB& b, const RasterScheduler& scheduler,
                            const TileWriter<E>& drain, const Choice& choice,
                            const Context& context) {
    const Extents& size = scheduler.size;
    const BlockLayout layout = block.layout(choice, size.m);
    SpecialisedKernel<Policies, E> kernel{{}, {}, {}, layout, scheduler, drain};
    const int rows_a = layout.a_bytes / line_bytes;
    const int rows_b = layout.panel_bytes / line_bytes - rows_a;
    cudaError_t error =
        choice.boxes > 0 ? kernel.results.prepare(drain.epilogue, size, choice) : cudaSuccess;
    if (size.k > 0 && error == cudaSuccess)
      error = kernel.a.prepare(a, size.m, size.k, size.batch, rows_a, layout.cluster_n,
                               scheduler.columns * Mma::products);
    if (size.k > 0 && error == cudaSuccess)
      error = kernel.b.prepare(b, size.n, size.k, size.batch, rows_b, layout.cluster_m,
                               scheduler.rows * Mma::products);
    if (error != cudaSuccess) return error;

    const Index clusters = least(scheduler.items, context.sms() / layout.cluster());
    const Launch shape{static_cast<int>(clusters) * layout.cluster(), choice.shared_bytes,
                       layout.cluster()};
    return ptx::launch<Unit, CompiledFor>(kernel, shape, context.device, context.stream);
  }
};

}  // namespace heddle::backends::pipeline
