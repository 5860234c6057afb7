/// @file
/// The multistage kernel, as catalogues name it.
#pragma once

#include <heddle/backends/multistage/policies.hpp>
#include <heddle/backends/multistage/rules.hpp>

namespace heddle::backends {

/// The kernel of SIMT, WMMA and `mma.sync`, in which all warps both load and multiply, through a
/// ring of stages in shared memory. Models Kernel.
/// @ingroup multistage
struct Multistage {
  /// @p asked, which has a tile, with defaults for the rest.
  template <class B>
  static constexpr Geometry complete(Geometry asked) {
    using Gpu = typename B::Backend;
    const int stage = most(static_cast<int>(B::stage_bytes), 1);
    if (asked.stages == 0) {
      // More than two stages pay only with cp.async. Every GPU that has it has 99 KiB for them.
      const int wanted = Gpu::asynchronous ? least(most(99 * 1024 / stage, 3), 4) : 2;
      using Tile = typename B::Tile;
      using Second = typename B::Product::Second;
      constexpr int padded =
          Second::lefts * B::Mma::ReaderA::template Stage<Tile::m, Tile::k>::bytes +
          Second::rights * B::Mma::ReaderB::template Stage<Tile::n, Tile::k>::bytes;
      asked.stages = most(least(wanted, Gpu::shared_bytes / most(padded, 1)), 1);
    }
    if (asked.warps.m == 0) {
      const bool in_registers = !Gpu::asynchronous || asked.stages == 1;
      asked.warps = backends::default_warps<typename B::Mma>(
          asked.tile, B::general ? 2 * stage : (in_registers ? stage : 0),
          B::Product::Second::planes, B::request.reach);
    }
    return asked;
  }

  /// It compiles every default tile but those that would leave many States of reductions.
  template <class B>
  static constexpr bool wants = B::pinned || B::suits_folds;
  /// Its rules.
  template <class B>
  using Rules = multistage::Rules<B>;
  /// Its policies.
  template <class B>
  using Bundle = multistage::Policies<
      typename B::Backend, typename B::Mma, typename B::Product, typename B::Tile,
      typename B::Warps, B::geometry.stages, B::general, B::family, B::request.invariant,
      BlockFolds::bytes(B::request.folds, B::geometry.tile, B::geometry.warps)>;
  /// No instruction needs a workspace here.
  template <class Mma>
  static constexpr bool needs_workspace = false;
  static constexpr auto offer = &multistage::offer;  ///< Its choices and their costs.
};

/// A row of a catalogue whose instruction the Multistage kernel runs.
template <bool Accepts, Family F, class MmaPolicy, class Tiles>
using Row = KernelRow<Multistage, Accepts, F, MmaPolicy, Tiles>;

}  // namespace heddle::backends
