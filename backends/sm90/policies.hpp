/// @file
/// The bundle of policies that makes one Hopper kernel, and its launch.
#pragma once

#include <heddle/backends/runtime/job.hpp>
#include <heddle/backends/sm90/specialised_kernel.hpp>

namespace heddle::backends::sm90 {

/// Everything that a SpecialisedKernel is made of. `lowered_t` names one of these.
/// @tparam P            the Product
/// @tparam Tile, Warps  the Dims of the largest tile and of the warps that multiply
/// @tparam Stages       the stages, or 0 for as many as fit
/// @tparam General      whether it takes factors that TMA cannot address
/// @tparam Fitted       whether each launch chooses a tile up to @p Tile
/// @ingroup sm90
template <class Backend, class MmaPolicy, class P, class Tile, class Warps, int Stages,
          bool General, bool Fitted>
struct Policies {
  using Mma = MmaPolicy;                          ///< The instruction.
  static constexpr int tile_m = Tile::m;          ///< Rows of the largest tile.
  static constexpr int tile_n = Tile::n;          ///< Its columns.
  static constexpr int tile_k = Tile::k;          ///< Its depth.
  static constexpr int panels = tile_k / Mma::k;  ///< Panels of each factor in a stage.
  static constexpr int row_blocks =
      tile_m / (Warps::m * Mma::m);                       ///< A warpgroup's blocks of 64 rows.
  static constexpr int threads = 128 + 32 * Warps::m;     ///< Threads in a block.
  static constexpr bool general = General;                ///< Whether it does without TMA's loads.
  static constexpr bool fitted = Fitted;                  ///< Whether tiles are fitted.
  using Count = std::conditional_t<General, Index, int>;  ///< A number of steps. TMA's k is 32-bit.

  /// What the loading warpgroup keeps of its 168 registers, so that the other two have the rest.
  /// It is 0 where all have enough as they are.
  static constexpr int loader_registers =
      Warps::m == 4 || (General && sum_registers<Mma>(shape_of<Tile>, shape_of<Warps>) <= 96)
          ? 0
          : (General ? 88 : 40);

  /// The matrices that the left factor is read as: 2 if it is split.
  static constexpr int parts_a = Mma::splits && std::is_same_v<typename P::A, float> ? 2 : 1;
  /// The same for the right factor.
  static constexpr int parts_b = Mma::splits && std::is_same_v<typename P::B, float> ? 2 : 1;

  /// The rows of a panel that holds @p rows, if its lines run along k (@p along_k) or not.
  static constexpr int panel_rows(int rows, bool along_k) {
    return along_k ? rows : round_up(rows, 64);
  }

  /// The loader of the Factor @p F, read as @p T.
  template <class F, class T, bool AlongK, int Rows, int Parts>
  using LoaderOf = std::conditional_t<
      General, GatherLoader<F, AlongK, panel_rows(Rows, AlongK), loader_registers == 0 ? 72 : 36>,
      TmaLoader<T, AlongK, Parts>>;
  using LoaderA = LoaderOf<typename P::Left, typename Mma::A, Mma::a_along_k, tile_m,
                           parts_a>;  ///< The left factor's loader.
  using LoaderB = LoaderOf<typename P::Right, typename Mma::B, Mma::b_along_k, tile_n,
                           parts_b>;         ///< The right factor's.
  using SourceA = typename LoaderA::Source;  ///< The View of the left factor that it reads.
  using SourceB = typename LoaderB::Source;  ///< That of the right factor.
  /// Through which a warp's sums leave, if not in boxes.
  using Patch = backends::Patch<typename Mma::Sum, 8, least(tile_n, 128), Mma::n>;

  /// The layout for @p tile and @p cluster, in a problem of @p m rows.
  /// @param stages  the stages, or 0 for as many as fit in @p shared_bytes
  /// @param boxes   each warp's boxes of results, or 0 for a patch instead
  static constexpr BlockLayout layout_of(Shape tile, Shape cluster, Index m, int stages, int boxes,
                                         int shared_bytes) {
    // Of a few rows only those are loaded, which leaves room for more stages. The instruction reads
    // on into other data, for sums that are never stored.
    const int rows = Fitted && Mma::a_along_k && m < tile.m
                         ? round_up(static_cast<int>(m), 8 * cluster.n)
                         : tile.m;
    const int a_bytes = rows * line_bytes;
    const int panel_bytes = a_bytes + panel_rows(tile.n, Mma::b_along_k) * line_bytes;
    const int warp_bytes = boxes == 0 ? Patch::bytes : boxes * box_bytes;
    const int results =
        most(tile.m / row_blocks / Mma::m * warp_bytes, tile.m * line_bytes - a_bytes);
    if (stages == 0)
      stages =
          most(least((shared_bytes - results - BlockLayout::barrier_bytes) / (panels * panel_bytes),
                     BlockLayout::most_stages),
               2);
    return {tile.m,
            tile.n,
            cluster.m,
            cluster.n,
            a_bytes,
            panel_bytes,
            panels * panel_bytes,
            stages,
            warp_bytes,
            stages * panels * panel_bytes + results};
  }

  /// Divides shared memory between stages and results. Room for a whole tile's results lets all of
  /// its stores overlap the next tile, and is worth a stage when tiles are short or stages many.
  static void lay_out(Choice& choice, const Situation& situation) {
    const auto with = [&](int boxes) {
      return layout_of(choice.tile, choice.cluster, situation.size.m, Stages, boxes,
                       situation.shared_bytes);
    };
    const BlockLayout roomy = with(4);
    const bool affordable =
        roomy.barriers + BlockLayout::barrier_bytes <= situation.shared_bytes &&
        (Stages != 0 || roomy.stages >= (situation.size.k <= 16 * tile_k ? 3 : 5));
    choice.boxes = !situation.writes_boxes || choice.slices > 1 ? 0 : (affordable ? 4 : 2);
    choice.stages = with(choice.boxes).stages;
    choice.shared_bytes = with(choice.boxes).barriers + BlockLayout::barrier_bytes;
  }

  /// How it reads the Factor @p F.
  template <class F, class T, class Loader>
  static constexpr FactorPlan factor_plan(bool along_k, int parts) {
    const bool as_given =
        F::along_k == along_k && std::is_same_v<typename F::Element, T> && parts == 1;
    return {Loader::name,
            "swizzled",
            General ? Need::nothing : (as_given ? Need::tensor_map : Need::copy),
            bits_of<T>,
            along_k,
            0,
            parts};
  }

  /// All of it as a value. Its shared memory is what the fewest stages take, with either way out.
  static constexpr Plan plan{
      Backend::name,
      Family::wgmma,
      Mma::instruction,
      shape_of<Tile>,
      shape_of<Warps>,
      Stages,
      layout_of(shape_of<Tile>, {1, 1, 1}, tile_m, Stages, Patch::bytes > 2 * box_bytes ? 0 : 2, 0)
              .barriers +
          BlockLayout::barrier_bytes,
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
                            const Drain<E>& drain, const Choice& choice, const Context& context) {
    const Extents& size = scheduler.size;
    const BlockLayout layout =
        layout_of(choice.tile, choice.cluster, size.m, choice.stages, choice.boxes, 0);
    SpecialisedKernel<Policies, E> kernel{{}, {}, {}, layout, scheduler, drain};
    cudaError_t error = cudaSuccess;
    if (size.k > 0) {
      error = kernel.a.prepare(a, size.m, size.k, size.batch, layout.a_bytes / line_bytes,
                               layout.cluster_n);
      if (error != cudaSuccess) return error;
      error =
          kernel.b.prepare(b, size.n, size.k, size.batch,
                           (layout.panel_bytes - layout.a_bytes) / line_bytes, layout.cluster_m);
    }
    const auto& out = drain.epilogue.out;
    kernel.output.valid =
        choice.boxes > 0 && needs_met(out, size.m, size.n, size.batch) == Need::tensor_map;
    if (kernel.output.valid && error == cudaSuccess) {
      error = ptx::encode(kernel.output.map,
                          ptx::Boxes{out.data, sizeof(typename E::Element), false, size.n, size.m,
                                     size.batch, out.ld, out.batch_stride, Mma::m});
    }
    if (error != cudaSuccess) return error;
    const int clusters = static_cast<int>(least(scheduler.items, context.sms() / layout.cluster()));
    return ptx::launch<Unit, CompiledFor>(
        kernel, {clusters * layout.cluster(), choice.shared_bytes, layout.cluster()},
        context.device, context.stream);
  }
};

}  // namespace heddle::backends::sm90
