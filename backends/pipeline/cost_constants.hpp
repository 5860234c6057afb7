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
  double dram_rate = 13.6;    ///< From or to DRAM.
  double l2_rate = 45.5;      ///< From L2, if all SMs read.
  double port_rate = 112;     ///< Into one SM.
  double box_rate = 61.2;     ///< From registers into boxes.
  double store_rate = 93.1;   ///< From boxes into L2.
  double staged_rate = 22.9;  ///< Through a StagingTile.
  double input_rate = 18.4;   ///< From the expression's matrices.
  double sum_rate = 10.9;     ///< Between the blocks of a ClusterSum.
  double reduce_rate = 8.82;  ///< Out of partial sums.
  /// @}

  /// @name Clocks
  /// @{
  double start = 1610;          ///< From one kernel's end to the next's first sums.
  double crowded_start = 829;   ///< What is added if the next kernel's blocks find no SMs free.
  double cluster_start = 176;   ///< What clusters add.
  double latency = 1820;        ///< Of a load.
  double step = 21;             ///< The least for a k-tile.
  double box = 3.38;            ///< To issue a box.
  double lockstep = 6.21;       ///< What a k-tile loses if blocks share the right factor.
  double tile = 1750;           ///< From one tile to the next.
  double late_strip = 1010;     ///< For each strip of a matrix that the ring has no room for.
  double part_line = 330;       ///< For results that end within a line of L2.
  double cluster_sum = 1640;    ///< What a ClusterSum adds, however small.
  double cluster_slice = 167;   ///< What each of its slices adds.
  double reduce = 6350;         ///< What a second pass adds, however small.
  double instruction = 0.0161;  ///< For each instruction of the expression, on each result.
  /// @}

  /// @name Proportions
  /// @{
  double least_columns = 56.1;  ///< Reading the left factor takes as long as so many columns.
  double lone_columns = 40;     ///< What one consumer by itself loses in each k-tile, in columns.
  double promoting_columns = 16.1;  ///< What promoting sums costs, in columns.
  double l2_share = 0.00704;  ///< Of the time for L2's bytes that nothing hides: they take power.
  double idle_dram = 0.413;   ///< What DRAM's time grows by, for the SMs that idle.
  double next_door = 0.897;   ///< Of loads that a block's neighbours make too, what counts in L2.
  double rereading = 0.552;   ///< What DRAM's time grows by, for many readers.
  double writing = 1.12;      ///< Of the output's bytes, those that delay the kernel in DRAM.
  double off_line = 0.863;    ///< What a load adds, if its lines start within a line of L2.
  double off_square = 0.412;  ///< What a width adds, if it ends within a square.
  double second_reading = 0.97;  ///< Of the left factor, what narrow tiles fetch from DRAM again.
  /// @}
};

}  // namespace heddle::backends::pipeline
