/// @file
/// The constants of the cost model, for every kernel but those that TMA feeds.
#pragma once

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
  double dram_rate = 11.9;    ///< From or to DRAM.
  double l2_rate = 45.1;      ///< From L2, if all SMs read.
  double port_rate = 57.7;    ///< Into one SM.
  double shared_rate = 743;   ///< From shared memory into fragments.
  double staged_rate = 18.6;  ///< Through a StagingTile.
  double input_rate = 8.7;    ///< From the expression's matrices.
  double reduce_rate = 7.75;  ///< Out of partial sums.
  double copy_rate = 11.7;    ///< In a copy to the workspace.
  /// @}

  /// @name Clocks of any call
  /// @{
  double late = 449;           ///< What it adds not to start early.
  double copy = 4970;          ///< What a copy adds, however small.
  double copy_matrix = 963;    ///< What each of its matrices takes of an SM.
  double reduce = 2700;        ///< What a second pass adds, however small.
  double reduce_slice = 2.46;  ///< What each of its slices adds.
  /// @}

  /// @name Clocks of the multistage kernel
  /// @{
  double start = 2310;     ///< From one kernel's end to the next's start.
  double latency = 999;    ///< Of a load.
  double step = 38.4;      ///< What a block by itself loses in each k-tile.
  double tile = 391;       ///< What it loses from one tile to the next.
  double band = 473;       ///< What it loses for each band of a warp's sums.
  double tile_warp = 164;  ///< What each warp of a tile takes of the SM.
  double chunk = 4.23;     ///< For a warp's copy of 16 bytes a lane.
  double element = 4.69;   ///< For its copy of an element a lane.
  double pair = 2.99;      ///< For its copy of two 16-bit elements a lane.
  double odd_pair = 6.16;  ///< The same from lines of odd length.
  double held = 3.27;      ///< What a chunk or an element adds, if it goes through registers.
  double shifted = 8.15;   ///< What a shift adds to that.
  /// @}

  /// @name Clocks of Hopper's kernel, if it gathers
  /// @{
  double gather_step = 1550;  ///< The least for a k-tile.
  double gather_line = 1.7;   ///< For each line of its stage.
  double gather_tile = 3100;  ///< From one tile to the next.
  /// @}

  /// @name Clocks of the thin kernel
  /// @{
  double thin_start = 934;     ///< From one kernel's end to the next's start.
  double thin_latency = 1250;  ///< Of a round of loads.
  double thin_element = 1.23;  ///< For a warp to load and widen an element a lane.
  double thin_line = 0.28;     ///< For each line of L1 that such a load touches.
  double thin_tile = 2970;     ///< What a block by itself loses from one tile to the next.
  double thin_fold = 211;      ///< What it loses for each round of adding layers.
  double thin_write = 214;     ///< What it loses for each round of results.
  double thin_warp = 344;      ///< What each warp of a tile takes of the SM.
  double thin_fold_warp = 21;  ///< What each round of adding layers adds to that.
  double thin_result = 0.25;   ///< What each result adds.
  /// @}

  /// @name Proportions
  /// @{
  double thin_alone = 1.46;     ///< Of a warp's instructions, those that add to its wait for loads.
  double tensor_time = 0.764;   ///< What `mma.sync` takes, for each clock of its `rate`.
  double simt_time = 1.08;      ///< The same for the ordinary cores.
  double double_time = 0.73;    ///< The same for doubles.
  double simt_reading = 0.618;  ///< Of a stage's bytes, those that SIMT's broadcasts count as.
  double reading_share = 0.143;  ///< Of the time of fragments, what arithmetic does not hide.
  double loading_share = 0.3;    ///< The same for copies.
  double alone = 0.924;          ///< What a warp that has its quarter of an SM to itself takes.
  double rereading = 0.385;      ///< What DRAM's time grows by, for many readers.
  double evicted = 0.368;        ///< Of factors that L2 cannot keep, what each wave reads again.
  double writing = 1.22;         ///< Of the output's bytes, those that delay the kernel in DRAM.
  double dram_run = 21.2;        ///< The bytes that DRAM loses for each run of contiguous ones.
  double l2_run = 36.1;          ///< The same for L2.
  /// @}
};

}  // namespace heddle::backends
