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
  double l2_rate = 45.4;      ///< From L2, if all SMs read.
  double port_rate = 105;     ///< Into one SM.
  double box_rate = 59.7;     ///< From registers into boxes.
  double store_rate = 96;     ///< From boxes into L2.
  double staged_rate = 22.1;  ///< Through a StagingTile.
  double input_rate = 17.3;   ///< From the expression's matrices.
  double sum_rate = 9.33;     ///< Between the blocks of a ClusterSum.
  double reduce_rate = 9.21;  ///< Out of partial sums.
  /// @}

  /// @name Clocks
  /// @{
  double start = 1800;          ///< From one kernel's end to the next's first sums.
  double crowded_start = 732;   ///< What is added if the next kernel's blocks find no SMs free.
  double cluster_start = 248;   ///< What clusters add.
  double latency = 1840;        ///< Of a load.
  double step = 20.8;           ///< The least for a k-tile.
  double box = 3.4;             ///< To issue a box.
  double lockstep = 6.88;       ///< What a k-tile loses if blocks share the right factor.
  double tile = 1520;           ///< From one tile to the next.
  double late_strip = 981;      ///< For each strip of a matrix that the ring has no room for.
  double part_line = 339;       ///< For results that end within a line of L2.
  double cluster_sum = 1670;    ///< What a ClusterSum adds, however small.
  double cluster_slice = 161;   ///< What each of its slices adds.
  double reduce = 7060;         ///< What a second pass adds, however small.
  double instruction = 0.0167;  ///< For each instruction of the expression, on each result.
  /// @}

  /// @name Proportions
  /// @{
  double least_columns = 60;   ///< Reading the left factor takes as long as so many columns.
  double lone_columns = 42.3;  ///< What one consumer by itself loses in each k-tile, in columns.
  double promoting_columns = 15.4;  ///< What promoting sums costs, in columns.
  double l2_share = 0.00712;  ///< Of the time for L2's bytes that nothing hides: they take power.
  double idle_dram = 0.405;   ///< What DRAM's time grows by, for the SMs that idle.
  double next_door = 0.895;   ///< Of loads that a block's neighbours make too, what counts in L2.
  double rereading = 0.561;   ///< What DRAM's time grows by, for many readers.
  double writing = 1.08;      ///< Of the output's bytes, those that delay the kernel in DRAM.
  double off_line = 0.688;    ///< What a load adds, if its lines start within a line of L2.
  double off_square = 0.45;   ///< What a width adds, if it ends within a square.
  double second_reading = 1.01;  ///< Of the left factor, what narrow tiles fetch from DRAM again.
  /// @}
};

}  // namespace heddle::backends::pipeline
