/// @file
/// The constants of Hopper's cost model.
#pragma once

namespace heddle::backends::pipeline {

/// What Cost knows of the GPU. `heddle_fit` prints these values from the data in `bench/fit`.
///
/// They are not a data sheet's: they are those with which the lowest estimate loses least against
/// the fastest choice. They are for one SM, so they carry over to other Hopper cards roughly.
/// @ingroup pipeline
struct CostConstants {
  /// @name Bytes that move in a clock, for each SM
  /// @{
  double dram_rate = 13.7;    ///< From or to DRAM.
  double l2_rate = 46.9;      ///< From L2, if all SMs read.
  double port_rate = 121;     ///< Into one SM.
  double box_rate = 55.5;     ///< From registers into boxes.
  double store_rate = 129;    ///< From boxes into L2.
  double staged_rate = 22.6;  ///< Through a StagingTile.
  double input_rate = 21.4;   ///< From the expression's matrices.
  double sum_rate = 13.5;     ///< Between the blocks of a ClusterSum.
  double reduce_rate = 9.33;  ///< Out of partial sums.
  /// @}

  /// @name Clocks
  /// @{
  double start = 1720;          ///< From one kernel's end to the next's first sums.
  double crowded_start = 968;   ///< What is added if the next kernel's blocks find no SMs free.
  double cluster_start = 65.3;  ///< What clusters add.
  double latency = 1710;        ///< Of a load.
  double step = 19.8;           ///< The least for a k-tile.
  double box = 3.4;             ///< To issue a box.
  double lockstep = 8.2;        ///< What a k-tile loses if blocks share the right factor.
  double tile = 1780;           ///< From one tile to the next.
  double late_strip = 1080;     ///< For each strip of a matrix that the ring has no room for.
  double part_line = 340;       ///< For results that end within a line of L2.
  double cluster_sum = 1780;    ///< What a ClusterSum adds, however small.
  double cluster_slice = 198;   ///< What each of its slices adds.
  double reduce = 6250;         ///< What a second pass adds, however small.
  double instruction = 0.016;   ///< For each instruction of the expression, on each result.
  /// @}

  /// @name Proportions
  /// @{
  double least_columns = 58.3;  ///< Reading the left factor takes as long as so many columns.
  double lone_columns = 34.4;   ///< What one consumer by itself loses in each k-tile, in columns.
  double promoting_columns = 15.9;  ///< What promoting sums costs, in columns.
  double l2_share = 0.00719;  ///< Of the time for L2's bytes that nothing hides: they take power.
  double idle_dram = 0.386;   ///< What DRAM's time grows by, for the SMs that idle.
  double next_door = 0.94;    ///< Of loads that a block's neighbours make too, what counts in L2.
  double rereading = 0.521;   ///< What DRAM's time grows by, for many readers.
  double writing = 1.68;      ///< Of the output's bytes, those that delay the kernel in DRAM.
  double off_line = 0.727;    ///< What a load adds, if its lines start within a line of L2.
  double off_square = 0.391;  ///< What a width adds, if it ends within a square.
  double second_reading = 0.853;  ///< Of the left factor, what narrow tiles fetch from DRAM again.
  /// @}
};

}  // namespace heddle::backends::pipeline
