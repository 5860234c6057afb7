/// @file
/// The bundle of policies that makes one Hopper kernel, and its launch.
#pragma once

#include <heddle/backends/pipeline/choices.hpp>
#include <heddle/backends/pipeline/gather_loader.hpp>
#include <heddle/backends/pipeline/specialised_kernel.hpp>
#include <heddle/backends/pipeline/tma_loader.hpp>

namespace heddle::backends::pipeline {

/// The kinds of SpecialisedKernel.
enum class Variant : std::uint8_t {
  pinned,           ///< TMA loads tiles of one size.
  fitted,           ///< Each launch chooses the tile's width, and whether it has 64 rows or 128.
  exchanged,        ///< The same, with the factors exchanged: its tiles are stored transposed.
  alternating,      ///< Two consumers take whole tiles of one size in turn.
  general,          ///< Warpgroups gather factors that TMA cannot address.
  general_aligned,  ///< The same, for factors that are promised to be aligned.
};

/// Everything that a SpecialisedKernel is made of. Models Bundle. `lowered_t` names one of these.
/// @tparam P            the Product, as the kernel sees it
/// @tparam Tile, Warps  the Dims of the largest tile and of the warps that multiply
/// @tparam Stages       the stages, or 0 for as many as fit
/// @ingroup pipeline
template <class Backend, class MmaPolicy, class P, class Tile, class Warps, int Stages,
          Variant Sort>
struct Policies {
  static_assert(AsyncMma<MmaPolicy>);
  static constexpr bool general =
      Sort >= Variant::general;  ///< Whether it does without TMA's loads.
  static constexpr bool exchanged =
      Sort == Variant::exchanged;  ///< Whether it exchanges the factors.
  static constexpr bool fitted =
      Sort == Variant::fitted || exchanged;  ///< Whether launches choose the tile.
  /// Whether its consumers take whole tiles in turn.
  static constexpr bool alternates = Sort == Variant::alternating;
  using Mma = MmaPolicy;                  ///< The instruction.
  static constexpr int tile_m = Tile::m;  ///< Rows of the tile.
  static constexpr int tile_n = Tile::n;  ///< Columns of the widest.
  static constexpr int tile_k = Tile::k;  ///< Its depth.
  /// Columns of the narrowest.
  static constexpr int narrowest = fitted ? Mma::n : tile_n;
  static constexpr int panels = tile_k / Mma::k;  ///< Panels of each factor in a stage.
  static constexpr int warps = Warps::m;          ///< Warps that multiply.
  /// A warpgroup's blocks of 64 rows.
  static constexpr int row_blocks = tile_m / ((alternates ? 4 : warps) * Mma::m);
  /// A coordinate, or a number of tiles or steps. TMA's have 32 bits.
  using Count = std::conditional_t<general, Index, int>;

  /// A multiplying thread's registers for sums.
  static constexpr int sums = backends::sum_registers<Mma>(shape_of<Tile>, shape_of<Warps>);
  /// Threads that load. One warp can drive TMA, but only a whole warpgroup can give up registers.
  /// Without TMA each factor has a warpgroup, if that leaves the sums enough of them.
  static constexpr int loaders = general && sums <= 128 && tile_n <= 128
                                     ? 2 * warpgroup_threads
                                     : (general || warps == 8 ? warpgroup_threads : 32);
  static constexpr int threads = 32 * warps + loaders;  ///< Threads in a block.

  /// The most registers that threads can start with: an SM's 65536, shared out in eights.
  static constexpr int registers = least(65536 / threads / 8 * 8, 256);
  /// Those that consumers then take by `setmaxnreg`. Beside a producer that drives TMA they take
  /// all but its 24. Beside one that gathers they take 120, and 32 for each 64 of their sums.
  static constexpr int consumer_registers =
      most(general ? 120 + 32 * least(ceil_div(sums, 64), 3) : 240, registers);
  /// Those that are left for each loading thread.
  static constexpr int loader_registers =
      registers - (consumer_registers - registers) * 32 * warps / loaders;
  /// What a multiplying thread has beyond its sums and addresses, to hold the last tile's results.
  /// To choose among widths and clusters takes 16 of them.
  static constexpr int spare_registers = warps == 4 || alternates || Mma::run_length > 0
                                             ? 0
                                             : most_sum_registers - sums - (fitted ? 16 : 0);

  /// Whether TMA rounds the factors to tf32.
  static constexpr bool tma_rounds =
      !general && !Mma::splits && std::is_same_v<typename Mma::A, float>;

  /// The matrices that the left factor is read as: 2 if it is split.
  static constexpr int parts_a = Mma::splits && std::is_same_v<typename P::A, float> ? 2 : 1;
  /// The same for the right factor.
  static constexpr int parts_b = Mma::splits && std::is_same_v<typename P::B, float> ? 2 : 1;

  /// The loader of the Factor @p F, read as @p T. To hold 64 registers of data, a thread needs 104.
  template <class F, class T, bool AlongK, int Rows, int Parts>
  using LoaderOf = std::conditional_t<
      general,
      GatherLoader<F, AlongK, panel_rows(Rows, AlongK),
                   (loaders > warpgroup_threads && loader_registers >= 104 ? 64 : 32),
                   Sort == Variant::general_aligned>,
      TmaLoader<T, AlongK, Parts>>;
  /// The left factor's loader.
  using LoaderA = LoaderOf<typename P::Left, typename Mma::A, Mma::a_along_k, tile_m, parts_a>;
  /// The right factor's.
  using LoaderB = LoaderOf<typename P::Right, typename Mma::B, Mma::b_along_k, tile_n, parts_b>;
  static_assert(PanelLoader<LoaderA> && PanelLoader<LoaderB>);
  /// The View in which it reads the call's left factor.
  using SourceA = typename std::conditional_t<exchanged, LoaderB, LoaderA>::Source;
  /// The same for the right one.
  using SourceB = typename std::conditional_t<exchanged, LoaderA, LoaderB>::Source;
  /// Through which a warp's sums leave, if not in boxes.
  using Staging = StagingTile<typename Mma::Sum, 8, least(tile_n, 128), Mma::n>;

  /// How it reads the Factor @p F.
  template <class F, class T, class Loader>
  static constexpr FactorPlan factor_plan(bool along_k, int parts) {
    const bool as_given =
        F::along_k == along_k && std::is_same_v<typename F::Element, T> && parts == 1;
    const OperandRequirement requirement =
        general ? OperandRequirement::nothing
                : (as_given ? OperandRequirement::tensor_map : OperandRequirement::copy);
    return {Loader::name, "swizzled", requirement, bits_of<T>, along_k, 0, parts};
  }

  /// All of it as a value. Its shared memory is that of its narrowest tile and fewest stages, with
  /// the larger way out. TMA counts in 32 bits, which must leave room for a tile past the edge and
  /// a wave past the last.
  static constexpr Plan plan = [] {
    Plan all{Backend::name,
             Family::wgmma,
             Mma::instruction,
             shape_of<Tile>,
             shape_of<Warps>,
             Stages,
             0,
             1,
             Mma::rate,
             sizeof(typename Mma::Sum),
             factor_plan<typename P::Left, typename Mma::A, LoaderA>(Mma::a_along_k, parts_a),
             factor_plan<typename P::Right, typename Mma::B, LoaderB>(Mma::b_along_k, parts_b),
             fitted,
             exchanged,
             general ? INT64_MAX : INT32_MAX - (1 << 16),
             &offer,
             alternates};
    if (exchanged) std::swap(all.a, all.b);
    Choice choice;
    choice.tile = {tile_m, narrowest, tile_k};
    choice.stages = most(Stages, 2);
    all.shared_bytes =
        layout_of(all, choice, tile_m, staging_bytes(all) > 2 * box_bytes ? 0 : 2).bytes();
    return all;
  }();
  static_assert(Staging::bytes == staging_bytes(plan));

  /// Enqueues the kernel.
  template <class Unit, Generations CompiledFor, class S, class E>
  static cudaError_t launch(const SourceA& a, const SourceB& b, const S& scheduler,
                            const TileWriter<E>& writer, const Launching& how) {
    const auto& [context, call, choice] = how;
    SpecialisedKernel<Policies, E, S> kernel{{},        {},    {}, lay_out(plan, choice, call),
                                             scheduler, writer};
    BlockLayout& layout = kernel.layout;
    layout.looks_ahead = !general && !call.request.serial;
    // A scalar in device memory may turn out to be 0, and the factors must then not be read.
    nodes::for_each_leaf<false>(writer.epilogue.tree, [&]<class Node>(const Node& leaf) {
      if constexpr (nodes::InputOf<Node, Kind::scalar>)
        layout.looks_ahead &= leaf.pointer == nullptr;
    });
    const Extents size = choice.oriented(call.size);
    const int rows_a = layout.a_bytes / line_bytes;
    const int narrowest_n = choice.tile.n - (choice.narrow > 0 ? choice.narrow_by : 0);
    const Index wide_columns =
        (choice.columns(call.size) - choice.narrow) * choice.tile.n * choice.cluster.n;
    const FactorTiling left{size.m,
                            size.k,
                            size.batch,
                            rows_a,
                            size.m % choice.tile.m,
                            choice.cluster.n,
                            choice.columns(call.size) * Mma::products};
    const FactorTiling right{
        size.n,
        size.k,
        size.batch,
        layout.panel_bytes / line_bytes - rows_a,
        (size.n - (choice.narrow > 0 ? wide_columns : 0) - 1) % narrowest_n + 1,
        choice.cluster.m,
        choice.rows(call.size) * Mma::products};
    const auto sources = hana::make_basic_tuple(&a, &b);
    cudaError_t error =
        layout.boxes > 0 ? kernel.results.prepare(writer.epilogue, how) : cudaSuccess;
    if (size.k > 0 && error == cudaSuccess)
      error = kernel.a.prepare(*hana::at_c<exchanged ? 1 : 0>(sources), left);
    if (size.k > 0 && error == cudaSuccess)
      error = kernel.b.prepare(*hana::at_c<exchanged ? 0 : 1>(sources), right);
    if (error != cudaSuccess) return error;

    const Index clusters = least(Index{scheduler.items}, call.room_for(layout.cluster()));
    const Launch shape{static_cast<int>(clusters) * layout.cluster(), choice.shared_bytes,
                       layout.cluster()};
    return ptx::launch<Unit, CompiledFor>(kernel, shape, context.device, context.stream);
  }
};

}  // namespace heddle::backends::pipeline
