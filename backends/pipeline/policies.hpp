/// @file
/// The bundle of policies that makes one Hopper kernel, and its launch.
#pragma once

#include <heddle/backends/pipeline/block_scaling_mma.hpp>
#include <heddle/backends/pipeline/choices.hpp>
#include <heddle/backends/pipeline/gather_loader.hpp>
#include <heddle/backends/pipeline/indexed_loader.hpp>
#include <heddle/backends/pipeline/specialised_kernel.hpp>
#include <heddle/backends/pipeline/tma_loader.hpp>
#include <heddle/backends/pipeline/widening_mma.hpp>

namespace heddle::backends::pipeline {

/// Whether a SpecialisedKernel can load the factors of the Product @p P. TMA's boxes cannot follow
/// an interleaved one. Its producer gathers one factor by an index at most, and consumers know
/// where a second product starts only if that is the same for all tiles.
template <class P>
inline constexpr bool takes = P::plain && !(P::indexed && P::Second::has_left) &&
                              !(P::groups == Grouping::depth && P::Second::in_turn);

/// Whether it can also decode them. The warps that would gather rows bring the scales.
template <class P>
inline constexpr bool takes_coded =
    takes<P> && !P::indexed && !P::Second::in_turn && P::groups != Grouping::depth;

/// Whether a WideningMma can multiply them: only one side may need it, and only that have a twin.
template <class P, class W = typename P::Wide>
inline constexpr bool takes_widened =
    takes_coded<P> && Float16<W> && P::template widens_to<W> &&
    (Narrow<typename P::A>
         ? !is_coded<typename P::Right> && !P::Second::has_right
         : Narrow<typename P::B> && !is_coded<typename P::Left> && !P::Second::has_left);

/// Whether no block of the Factor @p F ends within a panel of 8-bit elements.
template <class F>
inline constexpr bool has_deep_blocks = !requires { requires F::Blocks::deep < line_bytes; };

/// Whether a BlockScalingMma can multiply them.
template <class P>
inline constexpr bool takes_scaled =
    takes_coded<P> && P::scaled && P::narrow_pair &&
    (P::fp8 || (Int8<typename P::A> && Int8<typename P::B>)) && has_deep_blocks<typename P::Left> &&
    has_deep_blocks<typename P::Right>;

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
/// @tparam FoldRoom     the shared memory that its BlockFolds take
/// @ingroup pipeline
template <class Backend, class MmaPolicy, class P, class Tile, class Warps, int Stages,
          Variant Sort, int FoldRoom>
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
  /// Whether a warpgroup gathers one factor's rows by `cp.async`, while TMA loads the other.
  static constexpr bool indexed = P::indexed && !general;
  /// Whether all the producer's threads work, and not just one.
  static constexpr bool manned = general || indexed;
  static constexpr bool scaled = P::scaled;      ///< Whether it has a ScaleProducer.
  static constexpr Grouping groups = P::groups;  ///< What the members of the batch differ in.
  using Mma = MmaPolicy;                         ///< The instruction.
  using Second = typename P::Second;             ///< The SecondProduct.
  static constexpr int tile_m = Tile::m;         ///< Rows of the tile.
  static constexpr int tile_n = Tile::n;         ///< Columns of the widest.
  static constexpr int tile_k = Tile::k;         ///< Its depth.
  /// Columns of the narrowest.
  static constexpr int narrowest = fitted ? Mma::n : tile_n;
  static constexpr int panels = tile_k / Mma::k;  ///< Panels of each factor in a stage.
  static constexpr int warps = Warps::m;          ///< Warps that multiply.
  /// A warpgroup's blocks of 64 rows.
  static constexpr int row_blocks = tile_m / ((alternates ? 4 : warps) * Mma::m);
  /// A coordinate, or a number of tiles or steps. TMA's have 32 bits.
  using Count = std::conditional_t<general, Index, int>;

  /// A multiplying thread's registers for sums.
  static constexpr int sums =
      Second::planes * backends::sum_registers<Mma>(shape_of<Tile>, shape_of<Warps>);
  /// Threads that load. One warp can drive TMA, but only a whole warpgroup can give up registers.
  /// Without TMA each factor has a warpgroup, if that leaves the sums enough of them.
  static constexpr int loaders = general && sums <= 128 && tile_n <= 128
                                     ? 2 * warpgroup_threads
                                     : (manned || scaled || warps == 8 ? warpgroup_threads : 32);
  static constexpr int threads = 32 * warps + loaders;  ///< Threads in a block.

  /// The most blocks on an SM. For a few tokens, to decode weights is most of the work. Two warps
  /// cannot keep a quarter of an SM busy with that, and their sums leave registers for two more.
  static constexpr int blocks_per_sm =
      Mma::widens && fitted && Second::planes * tile_n <= 32 ? 2 : 1;
  /// The most registers that threads can start with: an SM's 65536, shared out in eights.
  static constexpr int registers = least(65536 / (blocks_per_sm * threads) / 8 * 8, 256);
  /// Those that consumers then take by `setmaxnreg`.
  static constexpr int consumer_registers = most(
      [] {
        if (blocks_per_sm == 2) return 96;
        // Beside a producer that gathers they take 120, and 32 for each 64 of their sums.
        if (general) return 120 + 32 * least(ceil_div(sums, 64), 3);
        // One that drives TMA needs 24, and 40 to copy scales. It is better off with 56 to follow
        // an index or groups or to bring zeros, but scaled sums need the registers more.
        if (Mma::scales) return 232;
        return indexed || groups != Grouping::none || scaled ? 224 : 240;
      }(),
      registers);
  /// Those that are left for each loading thread.
  static constexpr int loader_registers =
      registers - (consumer_registers - registers) * 32 * warps / loaders;
  /// What a multiplying thread has beyond its sums and addresses, to hold the last tile's results.
  /// To choose among widths and clusters takes 16 of them.
  static constexpr int spare_registers =
      warps == 4 || alternates || Mma::run_length > 0 || Mma::widens
          ? 0
          : most_sum_registers - sums - (fitted ? 16 : 0) - (240 - consumer_registers);

  /// Whether TMA rounds the factors to tf32.
  static constexpr bool tma_rounds =
      !general && !Mma::splits && std::is_same_v<typename Mma::A, float>;

  /// The matrices that the left factor is read as: 2 if it is split.
  static constexpr int parts_a = Mma::splits && std::is_same_v<typename P::A, float> ? 2 : 1;
  /// The same for the right factor.
  static constexpr int parts_b = Mma::splits && std::is_same_v<typename P::B, float> ? 2 : 1;

  /// The loader of the Factor @p F, read as @p T. To hold 64 registers of data, a thread needs 104.
  /// @tparam Grouped  whether its rows are those that row groups share out
  template <class F, class T, bool AlongK, int Rows, int Parts, bool Grouped>
  using LoaderOf = std::conditional_t<
      general,
      GatherLoader<F, AlongK, panel_rows(Rows, AlongK),
                   (loaders > warpgroup_threads && loader_registers >= 104 ? 64 : 32),
                   Sort == Variant::general_aligned>,
      std::conditional_t<F::indexed, IndexedLoader<F, Rows>,
                         TmaLoader<T, AlongK, Parts,
                                   (groups == Grouping::depth || Grouped ? groups : Grouping::none),
                                   (Mma::widens && Narrow<T> ? bytes_of<T>(tile_k) : line_bytes)>>>;
  /// How it reads the Factor @p F, on the @p Left or the right.
  template <class F, bool Left>
  struct Reads {
    using T = std::conditional_t<Left, typename Mma::A, typename Mma::B>;  ///< As what.
    /// Whether the lines of its panels run along k.
    static constexpr bool along_k = Left ? Mma::a_along_k : Mma::b_along_k;
    static constexpr int parts = Left ? parts_a : parts_b;  ///< As how many matrices.
    /// By what, without its scales.
    using Elements = LoaderOf<F, T, along_k, Left ? tile_m : tile_n, parts, Left != exchanged>;
    /// By what, with them.
    using Loader =
        std::conditional_t<is_scaled<F>, ScaledPanels<Elements, typename F::Blocks>, Elements>;
    /// Where they lie, or Absent.
    using Table = std::conditional_t<
        is_scaled<F>, ScaleTable<F, typename Mma::Decoded, Left ? tile_m : tile_n, tile_k>, Absent>;
    using Source = typename Loader::Source;  ///< From which View.
    /// Whether TMA can take it as it is.
    static constexpr bool as_given =
        F::along_k == along_k && std::is_same_v<typename F::Element, T> && parts == 1;
    /// All that as a value.
    static constexpr FactorPlan plan{
        Loader::name,
        "swizzled",
        general ? OperandRequirement::nothing
                : (as_given ? OperandRequirement::tensor_map : OperandRequirement::copy),
        bits_of<T>,
        along_k,
        0,
        parts,
        false,
        false,
        F::indexed,
        requires { requires F::Blocks::alike == 1; }};
  };
  /// A second product's factor that it does not have.
  template <bool Left>
  struct Reads<Absent, Left> {
    using Loader = Absent;               ///< It has no loader.
    using Source = Absent;               ///< It has no View.
    using Table = Absent;                ///< It has no scales.
    static constexpr FactorPlan plan{};  ///< It has no plan.
  };
  using A = Reads<typename P::Left, true>;          ///< The left factor.
  using B = Reads<typename P::Right, false>;        ///< The right one.
  using A2 = Reads<typename Second::Left, true>;    ///< A second product's own left factor.
  using B2 = Reads<typename Second::Right, false>;  ///< Its own right one.
  using LoaderA = typename A::Loader;               ///< The left factor's loader.
  using LoaderB = typename B::Loader;               ///< The right factor's.
  /// Those of all factors.
  using Loaders = Factors<LoaderA, LoaderB, typename A2::Loader, typename B2::Loader>;
  static_assert(PanelLoader<LoaderA> && PanelLoader<LoaderB>);
  /// Where the table of factor number @p i starts, among a stage's.
  HEDDLE_HOST_DEVICE static constexpr int table_at(int i) {
    return (i > 0 ? size_of_table<typename A::Table> : 0) +
           (i > 1 ? size_of_table<typename B::Table> : 0) +
           (i > 2 ? size_of_table<typename A2::Table> : 0) +
           (i > 3 ? size_of_table<typename B2::Table> : 0);
  }
  static constexpr int table_bytes = table_at(most_factors);  ///< The size of them all.
  /// The Views in which it reads the factors, in the call's order.
  using Sources = std::conditional_t<
      exchanged,
      Factors<typename B::Source, typename A::Source, typename B2::Source, typename A2::Source>,
      Factors<typename A::Source, typename B::Source, typename A2::Source, typename B2::Source>>;
  /// Through which a warp's sums leave, if not in boxes.
  using Staging = StagingTile<typename Mma::Sum, 8, least(tile_n, 128), Mma::n, 1, Second::planes>;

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
             blocks_per_sm,
             Mma::rate / (Second::lefts * Second::rights),
             Second::planes * sizeof(typename Mma::Sum),
             exchanged ? B::plan : A::plan,
             exchanged ? A::plan : B::plan,
             fitted,
             exchanged,
             general ? INT64_MAX : INT32_MAX - (1 << 16),
             &offer,
             alternates,
             false,
             Second::planes,
             exchanged ? B2::plan : A2::plan,
             exchanged ? A2::plan : B2::plan,
             FoldRoom,
             table_bytes,
             Mma::widens || Mma::scales};
    Choice choice;
    choice.tile = {tile_m, narrowest, tile_k};
    choice.stages = most(Stages, 2);
    all.shared_bytes =
        most(layout_of(all, choice, tile_m, 0).bytes(), layout_of(all, choice, tile_m, 2).bytes());
    return all;
  }();
  static_assert(Staging::bytes == staging_bytes(plan));

  /// Enqueues the kernel.
  template <class Unit, Generations CompiledFor, class S, class E>
  static cudaError_t launch(const Sources& sources, const S& scheduler, const TileWriter<E>& writer,
                            const Launching& how) {
    const auto& [context, whole, choice] = how;
    const CallProfile& call = blocks_per_sm > 1 && choice.doubled ? doubled(whole) : whole;
    SpecialisedKernel<Policies, E, S> kernel{{},
                                             {},
                                             lay_out(plan, choice, call),
                                             scheduler,
                                             writer,
                                             call.turns(tile_k),
                                             call.request.folds};
    BlockLayout& layout = kernel.layout;
    layout.looks_ahead = !manned && groups == Grouping::none && !call.request.serial;
    // A scalar in device memory may turn out to be 0, and the factors must then not be read.
    nodes::for_each_leaf<false>(writer.epilogue.tree, [&](const auto& leaf) {
      if constexpr (requires { leaf.pointer; }) layout.looks_ahead &= leaf.pointer == nullptr;
    });
    const Extents size = choice.oriented(call.size);
    const int rows_a = Mma::widens ? choice.tile.m : layout.a_bytes / line_bytes;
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
        pipeline::panel_rows(choice.tile.n, Mma::b_along_k),
        (size.n - (choice.narrow > 0 ? wide_columns : 0) - 1) % narrowest_n + 1,
        choice.cluster.m,
        choice.rows(call.size) * Mma::products};
    cudaError_t error =
        layout.boxes > 0 ? kernel.results.prepare(writer.epilogue, how) : cudaSuccess;
    constexpr int a = exchanged ? 1 : 0;  // The call's number for the kernel's left factor.
    constexpr int b = 1 - a;
    prepare(kernel.factors.a, sources.template at<a>(), left, call, a, error);
    prepare(kernel.factors.b, sources.template at<b>(), right, call, b, error);
    prepare(kernel.factors.a2, sources.template at<2 + a>(), left, call, 2 + a, error);
    prepare(kernel.factors.b2, sources.template at<2 + b>(), right, call, 2 + b, error);
    if (error != cudaSuccess) return error;

    const Index clusters = least(Index{scheduler.items}, call.room_for(layout.cluster()));
    layout.one_wave = clusters == scheduler.items && !call.request.serial;
    layout.warm_pieces = warm_pieces_for(choice, call);
    const Launch shape{static_cast<int>(clusters) * layout.cluster(), choice.shared_bytes,
                       layout.cluster()};
    return ptx::launch<Unit, CompiledFor>(kernel, shape, context.device, context.stream);
  }

 private:
  // Prepares the `loader` of the call's factor number `i`, if it is read.
  template <class Loader, class Source>
  static void prepare(Loader& loader, const Source& source, FactorTiling tiling,
                      const CallProfile& call, int i, cudaError_t& error) {
    if constexpr (PanelLoader<Loader>) {
      tiling.k = call.depth(i);
      if (call.reads(i) && error == cudaSuccess) error = loader.prepare(source, tiling);
    }
  }
};

}  // namespace heddle::backends::pipeline
