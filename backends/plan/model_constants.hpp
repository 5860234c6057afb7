/// @file
/// The constants of the cost model, for every kernel but those that TMA feeds.
#pragma once

#include <heddle/backends/plan/decoding_constants.hpp>

namespace heddle::backends {

/// What the cost model knows of an H100's SM. `heddle_fit` prints these values from the data in
/// `bench/fit`, and Rates scales them to other cards.
///
/// They are not a data sheet's: they are those with which the lowest estimate loses least against
/// the fastest choice.
/// @ingroup plan
struct ModelConstants {
  /// @name Bytes that move in a clock, for each SM
  /// @{
  double dram_rate = 12.1;    ///< From or to DRAM.
  double l2_rate = 53.8;      ///< From L2, if all SMs read.
  double port_rate = 48.5;    ///< Into one SM.
  double shared_rate = 551;   ///< From shared memory into fragments.
  double staged_rate = 22.1;  ///< Through a StagingTile.
  double input_rate = 8.97;   ///< From the expression's matrices.
  double reduce_rate = 7.64;  ///< Out of partial sums.
  double copy_rate = 12.4;    ///< In a copy to the workspace.
  /// @}

  /// @name Clocks of any call
  /// @{
  double late = 429;           ///< What it adds not to start early.
  double copy = 4620;          ///< What a copy adds, however small.
  double copy_matrix = 1160;   ///< What each of its matrices takes of an SM.
  double reduce = 2850;        ///< What a second pass adds, however small.
  double reduce_slice = 3.04;  ///< What each of its slices adds.
  /// @}

  /// @name Clocks of the multistage kernel
  /// @{
  double start = 2030;     ///< From one kernel's end to the next's start.
  double latency = 1050;   ///< Of a load.
  double step = 74.6;      ///< What a block by itself loses in each k-tile.
  double tile = 520;       ///< What it loses from one tile to the next.
  double band = 1220;      ///< What it loses for each band of a warp's sums.
  double tile_warp = 166;  ///< What each warp of a tile takes of the SM.
  double chunk = 5.41;     ///< For a warp's copy of 16 bytes a lane.
  double element = 4.41;   ///< For its copy of an element a lane.
  double pair = 5.18;      ///< For its copy of two 16-bit elements a lane.
  double odd_pair = 6.04;  ///< The same from lines of odd length.
  double held = 2.88;      ///< What a chunk or an element adds, if it goes through registers.
  double shifted = 8.02;   ///< What a shift adds to that.
  /// @}

  /// @name Clocks of Hopper's kernel, if it gathers
  /// @{
  double gather_step = 1610;  ///< The least for a k-tile.
  double gather_line = 1.81;  ///< For each line of its stage.
  double gather_tile = 3290;  ///< From one tile to the next.
  /// @}

  /// @name Clocks of the thin kernel
  /// @{
  double thin_start = 550;       ///< From one kernel's end to the next's start.
  double thin_latency = 1280;    ///< Of a round of loads.
  double thin_element = 1.71;    ///< For a warp to load and widen an element a lane.
  double thin_line = 0.327;      ///< For each line of L1 that such a load touches.
  double thin_tile = 2000;       ///< What a block by itself loses from one tile to the next.
  double thin_fold = 176;        ///< What it loses for each round of adding layers.
  double thin_write = 186;       ///< What it loses for each round of results.
  double thin_warp = 336;        ///< What each warp of a tile takes of the SM.
  double thin_fold_warp = 23.6;  ///< What each round of adding layers adds to that.
  double thin_result = 0.127;    ///< What each result adds.
  /// @}

  /// @name Proportions
  /// @{
  double thin_alone = 0.748;    ///< Of a warp's instructions, those that add to its wait for loads.
  double tensor_time = 0.505;   ///< What `mma.sync` takes, for each clock of its `rate`.
  double simt_time = 1.03;      ///< The same for the ordinary cores.
  double double_time = 0.75;    ///< The same for doubles.
  double simt_reading = 0.563;  ///< Of a stage's bytes, those that SIMT's broadcasts count as.
  double reading_share = 0.128;  ///< Of the time of fragments, what arithmetic does not hide.
  double loading_share = 0.362;  ///< The same for copies.
  double alone = 1.03;           ///< What a warp that has its quarter of an SM to itself takes.
  double rereading = 0.776;      ///< What DRAM's time grows by, for many readers.
  double evicted = 0.398;        ///< Of factors that L2 cannot keep, what each wave reads again.
  double writing = 0.952;        ///< Of the output's bytes, those that delay the kernel in DRAM.
  double dram_run = 19.9;        ///< The bytes that DRAM loses for each run of contiguous ones.
  double l2_run = 28.7;          ///< The same for L2.
  /// @}

  DecodingConstants decoding;  ///< Those for narrow and scaled factors.
};

}  // namespace heddle::backends
