// One f16 GEMM by CUTLASS for SM90: a cooperative 128x256x64 tile in clusters of 2x1.
#include <cutlass/cutlass.h>
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace {

using Half = cutlass::half_t;
using Row = cutlass::layout::RowMajor;
using Column = cutlass::layout::ColumnMajor;
using Hopper = cutlass::arch::Sm90;
using TensorCores = cutlass::arch::OpClassTensorOp;
using Tile = cute::Shape<cute::_128, cute::_256, cute::_64>;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;
constexpr int chunk = 8;

namespace after = cutlass::epilogue;
using Epilogue = after::collective::CollectiveBuilder<
    Hopper, TensorCores, Tile, Cluster, after::collective::EpilogueTileAuto, float, float, void,
    Row, chunk, Half, Row, chunk, after::TmaWarpSpecializedCooperative>::CollectiveOp;

namespace loop = cutlass::gemm;
using Stages = loop::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>;
using MainLoop =
    loop::collective::CollectiveBuilder<Hopper, TensorCores, Half, Row, chunk, Half, Column, chunk,
                                        float, Tile, Cluster, Stages,
                                        loop::KernelTmaWarpSpecializedCooperative>::CollectiveOp;

using Gemm = loop::device::GemmUniversalAdapter<
    loop::kernel::GemmUniversal<cute::Shape<int, int, int>, MainLoop, Epilogue>>;

}  // namespace

bool multiply(int m, int n, int k, const Half* a, const Half* b, Half* d) {
  const auto lines = [](std::int64_t ld) {
    return cute::make_stride(ld, cute::_1{}, std::int64_t{0});
  };
  const Gemm::Arguments arguments{loop::GemmUniversalMode::kGemm,
                                  {m, n, k},
                                  {a, lines(k), b, lines(k)},
                                  {{}, nullptr, lines(n), d, lines(n)}};
  return Gemm{}(arguments) == cutlass::Status::kSuccess;
}
