// Each policy class models its concept, and stops doing so when any one operation is taken away.
#include <heddle/heddle.hpp>

#include <cuda/std/complex>

namespace {

namespace hd = heddle;
using namespace heddle::backends;
using hd::f16;

template <class T>
constexpr auto product =
    hd::gemm(hd::matrix<"d", T, hd::row_major> =
                 hd::matmul(hd::matrix<"a", T, hd::row_major>, hd::matrix<"b", T, hd::col_major>));
using Halves = decltype(product<f16>);
using Floats = decltype(product<float>);
using P = Anatomy<std::remove_const_t<Halves>>::Product;
using Ampere = hd::lowered_t<Halves, Sm80>;
using Hopper = hd::lowered_t<Halves, Sm90>;
using Stage = SwizzledLayout<f16, true, 64, 64>;
using Output = View<f16, PlainLines<true>>;
using Stored = Store<Output, float>;
using Assigned = nodes::Apply<Stored, nodes::Argument<0, nodes::Sums<>>>;
using E = ExpressionEpilogue<float, Taps<0>, AssignmentList<nodes::Argument<0, Assigned>>,
                             AssignmentList<>>;
template <class Gpu>
using FirstRow = Front<typename Gpu::template Catalogue<P>>;
template <class Gpu>
using Asked = Blueprint<std::remove_const_t<Halves>, Gpu, FirstRow<Gpu>, Dims<128, 128, 64>, false>;

// Defines Lacks_<member><T>, which is T with that member hidden behind one of no use.
struct Useless {};
#define LACKS(member)            \
  template <class T>             \
  struct Lacks_##member : T {    \
    using T::T;                  \
    template <class = void>      \
    static void member(Useless); \
  }

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
LACKS(offset);
LACKS(store_order);
LACKS(read);
LACKS(multiply);
LACKS(store);
LACKS(rate);
LACKS(pair);
LACKS(move);
LACKS(load_edge);
LACKS(publish_edge);
LACKS(issue);
LACKS(publish);
LACKS(prepare);
LACKS(load);
LACKS(prefetch);
LACKS(boxes_of);
LACKS(at);
LACKS(for_each);
LACKS(k_begin);
LACKS(k_origin);
LACKS(turns_of);
LACKS(take);
LACKS(emit);
LACKS(waiting);
LACKS(send_one);
LACKS(plan);
LACKS(launch);
LACKS(complete);
LACKS(offer);
LACKS(family);
LACKS(runs_in);
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

static_assert(StageLayout<Stage> && StageLayout<PaddedLayout<f16, true, 64, 64>> &&
              StageLayout<PanelLayout<f16, true, 64, 64>>);
static_assert(!StageLayout<Lacks_offset<Stage>> && !StageLayout<Lacks_store_order<Stage>>);

static_assert(Reader<MatrixReader<f16, true, true, 2>> &&
              Reader<ElementReader<double, true, true, 1, 1>> &&
              Reader<QuadPairReader<P::Left, true>> &&
              Reader<WmmaReader<Dims<16, 16, 16>, P::Left, true>> &&
              Reader<RunReader<P::Left, true, float, 4>> &&
              Reader<ByteReader<Factor<std::int8_t, PlainLines<true>>, true, 4>>);
static_assert(!Reader<Lacks_read<Ampere::Mma::ReaderA>>);

static_assert(Mma<Ampere::Mma> && Mma<QuadPairMma<P>> && Mma<WmmaMma<16, 16, 16, P>> &&
              Mma<SimtMma<P>> &&
              Mma<hd::lowered_t<decltype(Floats{} | hd::split_f16), Sm80>::Mma> &&
              Mma<hd::lowered_t<decltype(product<c64>), Sm80>::Mma>);
static_assert(!Mma<Lacks_multiply<Ampere::Mma>> && !Mma<Lacks_store<Ampere::Mma>> &&
              !Mma<Lacks_rate<Ampere::Mma>>);

static_assert(pipeline::AsyncMma<Hopper::Mma> && !pipeline::AsyncMma<Ampere::Mma> &&
              !Mma<Hopper::Mma>);
static_assert(!pipeline::AsyncMma<Lacks_multiply<Hopper::Mma>> &&
              !pipeline::AsyncMma<Lacks_pair<Hopper::Mma>>);

/// The policies of a product whose left factor has scales.
template <class A, class B, class Gpu>
using Scaled =
    hd::lowered_t<decltype(hd::gemm(hd::matrix<"d", float, hd::row_major> = hd::matmul(
                                        hd::matrix<"a", A, hd::row_major> *
                                            hd::per_block<"s", float, 1, 128, hd::row_major>,
                                        hd::matrix<"b", B, hd::col_major>))),
                  Gpu>;
static_assert(Mma<Scaled<hd::u4, f16, Sm70>::Mma> && Mma<Scaled<hd::u4, f16, Sm80>::Mma> &&
              Mma<Scaled<hd::u4, float, Sm80>::Mma> && Mma<Scaled<hd::e4m3, hd::e4m3, Sm80>::Mma>);
static_assert(pipeline::AsyncMma<Scaled<hd::u4, f16, Sm90>::Mma> &&
              pipeline::AsyncMma<Scaled<hd::e4m3, hd::e4m3, Sm90>::Mma>);
static_assert(Bundle<Scaled<hd::u4, f16, Sm80>, E> && Bundle<Scaled<hd::u4, f16, Sm90>, E>);

using Copier = AsyncLoader<P::Left, Stage, 128, Reading::chunks, 1>;
static_assert(Loader<Copier> && Loader<RegisterLoader<P::Left, Stage, 128, Reading::chunks, 1>> &&
              Loader<ShiftedLoader<P::Left, Stage, 128, 1>> &&
              Loader<PairLoader<P::Left, Stage, 128>>);
static_assert(!Loader<Lacks_move<Copier>> && !Loader<Lacks_load_edge<Copier>> &&
              !Loader<Lacks_publish_edge<Copier>> && !Loader<Lacks_issue<Copier>> &&
              !Loader<Lacks_publish<Copier>>);

using Gather = pipeline::GatherLoader<P::Left, true, 128, 32, false>;
static_assert(pipeline::PanelLoader<Hopper::LoaderA> && pipeline::PanelLoader<Gather>);
static_assert(!pipeline::PanelLoader<Lacks_prepare<Hopper::LoaderA>> &&
              !pipeline::PanelLoader<Lacks_load<Hopper::LoaderA>> &&
              !pipeline::PanelLoader<Lacks_prefetch<Hopper::LoaderA>> &&
              !pipeline::PanelLoader<Lacks_boxes_of<Hopper::LoaderA>> &&
              !pipeline::PanelLoader<Lacks_at<Gather>>);

using RowGroups = GroupScheduler<Grouping::rows>;
using DepthGroups = GroupScheduler<Grouping::depth>;
static_assert(Scheduler<RasterScheduler> && Scheduler<RowGroups> && Scheduler<DepthGroups>);
static_assert(!Scheduler<Lacks_at<RasterScheduler>> &&
              !Scheduler<Lacks_for_each<RasterScheduler>> &&
              !Scheduler<Lacks_k_begin<RasterScheduler>> && !Scheduler<Lacks_for_each<RowGroups>>);

static_assert(Locator<RasterScheduler> && Locator<RowGroups::Part<Index>> &&
              Locator<DepthGroups::Part<Index>> && !Locator<RowGroups>);
static_assert(!Locator<Lacks_k_origin<RasterScheduler>> &&
              !Locator<Lacks_turns_of<RasterScheduler>>);

static_assert(Epilogue<E> && !Epilogue<Lacks_emit<E>>);
static_assert(Sink<Stored, float, OneCell<E>> && !Sink<Lacks_take<Stored>, float, OneCell<E>>);

using Boxes = pipeline::BoxWriter<Hopper, E>;
static_assert(pipeline::DeferredWriter<Boxes>);
static_assert(!pipeline::DeferredWriter<Lacks_waiting<Boxes>> &&
              !pipeline::DeferredWriter<Lacks_send_one<Boxes>>);

static_assert(Bundle<Ampere, E> && Bundle<Hopper, E>);
static_assert(!Bundle<Lacks_plan<Ampere>, E> && !Bundle<Lacks_launch<Hopper>, E>);

static_assert(Kernel<Multistage, Asked<Sm80>> && Kernel<Pipeline, Asked<Sm90>>);
static_assert(!Kernel<Lacks_complete<Multistage>, Asked<Sm80>> &&
              !Kernel<Lacks_offer<Pipeline>, Asked<Sm90>>);

static_assert(CatalogueRow<FirstRow<Sm70>> && CatalogueRow<FirstRow<Sm90>> &&
              !CatalogueRow<Lacks_family<FirstRow<Sm70>>>);

static_assert(Backend<Sm70, P> && Backend<Sm75, P> && Backend<Sm80, P> && Backend<Sm90, P>);
static_assert(!Backend<Lacks_runs_in<Sm80>, P>);

// wgmma is in no code but Hopper's, whatever generation comes after it.
static_assert(Sm90::runs_in == only(Generation::sm90));

}  // namespace
