// Turns a kind of product and a tile into a cutlass_peers::Kernel.
#pragma once

#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_splitk_parallel.h>

#include <string>
#include <type_traits>

#include "kernels.hpp"

namespace cutlass_peers {

using Row = cutlass::layout::RowMajor;
using Column = cutlass::layout::ColumnMajor;
using cutlass::gemm::GemmShape;

/// Everything about a kernel but its tile.
template <class Factor, class Output, class Sum, class Arch, class Instruction, class LayoutA = Row,
          class LayoutB = Column, class Class = cutlass::arch::OpClassTensorOp>
struct Kind {
  const char* family;
  const char* types;

  // Stores are 16 bytes wide, but for f64, whose epilogue takes one element at a time.
  static constexpr int store_width = sizeof(Output) == 8 ? 1 : 16 / sizeof(Output);
  static constexpr int raster = 8;

  template <class Tile, class WarpTile, int Stages>
  using Gemm = cutlass::gemm::device::Gemm<
      Factor, LayoutA, Factor, LayoutB, Output, Row, Sum, Class, Arch, Tile, WarpTile, Instruction,
      cutlass::epilogue::thread::LinearCombination<Output, store_width, Sum, Sum>,
      cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<raster>, Stages>;

  template <class Tile, class WarpTile, int Stages>
  using SplitGemm = cutlass::gemm::device::GemmSplitKParallel<
      Factor, LayoutA, Factor, LayoutB, Output, Row, Sum, Class, Arch, Tile, WarpTile, Instruction,
      cutlass::epilogue::thread::LinearCombination<Output, store_width, Sum, Sum>,
      cutlass::epilogue::thread::Convert<Sum, store_width, Sum>,
      cutlass::reduction::thread::ReduceAdd<Sum, Sum, store_width>,
      cutlass::gemm::threadblock::GemmSplitKHorizontalThreadblockSwizzle, Stages>;

  template <class Device>
  static const char* launch(const Call& call) {
    auto* const d = static_cast<Output*>(call.d);
    const typename Device::Arguments arguments{{call.m, call.n, call.k},
                                               {static_cast<const Factor*>(call.a), call.lda},
                                               {static_cast<const Factor*>(call.b), call.ldb},
                                               {d, call.ldd},
                                               {d, call.ldd},
                                               {Sum{1}, Sum{0}},
                                               call.slices};
    cutlass::Status status = Device::can_implement(arguments);
    Device device;
    if (status == cutlass::Status::kSuccess) status = device.initialize(arguments, call.workspace);
    if (status == cutlass::Status::kSuccess) status = device.run(call.stream);
    return status == cutlass::Status::kSuccess ? nullptr : cutlassGetStatusString(status);
  }

  /// A block tile of M x N x K, in warp tiles of WarpM x WarpN.
  template <int M, int N, int K, int Stages, int WarpM = 64, int WarpN = 64, bool Splits = false>
  Kernel tile() const {
    using Tile = GemmShape<M, N, K>;
    using WarpTile = GemmShape<WarpM, WarpN, K>;
    using std::to_string;
    return {family,
            types,
            std::is_same_v<LayoutA, Column>,
            std::is_same_v<LayoutB, Column>,
            to_string(M) + "x" + to_string(N) + "x" + to_string(K) + "/" + to_string(Stages),
            Splits,
            launch<std::conditional_t<Splits, SplitGemm<Tile, WarpTile, Stages>,
                                      Gemm<Tile, WarpTile, Stages>>>};
  }
};

template <class LayoutA, class LayoutB>
using F16Sm80 = Kind<cutlass::half_t, cutlass::half_t, float, cutlass::arch::Sm80,
                     GemmShape<16, 8, 16>, LayoutA, LayoutB>;

template <class LayoutA, class LayoutB>
Kernels sm80_f16() {
  const F16Sm80<LayoutA, LayoutB> kind{"sm80", "f16,f16,f16"};
  return {kind.template tile<128, 256, 64, 3>(), kind.template tile<256, 128, 64, 3>(),
          kind.template tile<128, 128, 64, 3>(), kind.template tile<128, 128, 32, 4>()};
}

/// The kernels of a @p kind that loads through registers, in two stages.
template <class K>
Kernels two_stages(const K& kind) {
  return {kind.template tile<128, 128, 32, 2>(),
          kind.template tile<128, 256, 32, 2>(),
          kind.template tile<256, 128, 32, 2>(),
          kind.template tile<64, 128, 32, 2, 32, 64>(),
          kind.template tile<64, 64, 32, 2, 32, 32>(),
          kind.template tile<64, 64, 64, 2, 32, 32>(),
          kind.template tile<128, 128, 32, 2, 64, 64, true>(),
          kind.template tile<64, 128, 32, 2, 32, 64, true>()};
}

}  // namespace cutlass_peers
