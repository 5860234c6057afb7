/// @file
/// The cost model's constants for narrow and scaled factors.
#pragma once

namespace heddle::backends {

/// What the estimates know of the kernels that widen a factor or apply scales. `heddle_fit` prints
/// these values from the data in `bench/fit`.
/// @ingroup plan
struct DecodingConstants {
  /// @name Clocks of the multistage kernel
  /// @{
  double fragment = 7;     ///< Of an SM, for a warp to widen 256 elements.
  double scaled_step = 3;  ///< The same to add a step of 16 x 16 sums.
  /// @}

  /// @name Clocks of the pipeline kernel
  /// @{
  double widen = 1.6;         ///< That a warp keeps its quarter of the SM busy, for each k.
  double widen_step = 80;     ///< The same for each k-tile.
  double lone_widen = 2.4;    ///< That it takes by itself, for each k.
  double lone_step = 200;     ///< The same for each k-tile.
  double scale_step = 250;    ///< That a warpgroup waits in each piece of scaled sums.
  double scale_column = 1.4;  ///< That it takes to add each of a piece's columns.
  double own_scale = 1.2;     ///< What that grows by, if the column has a scale of its own.
  double lockstep = 20;       ///< What a k-tile loses if blocks share the left factor.
  double slice = 100;         ///< What each slice of a ClusterSum adds.
  /// @}

  /// @name Proportions
  /// @{
  double beside_widening = 0.8;  ///< Of the tensor cores' time, what widening does not hide.
  double scaled_time = 1.15;     ///< What their time grows by, beside scaling.
  double doubled = 1.6;          ///< What widening's time grows by, beside a second block.
  double overlapped = 0.6;       ///< Of a warpgroup's time for pieces, what stays if they overlap.
  double two_stages = 0.05;      ///< What a k-tile's time grows by, with only two stages.
  /// @}
};

}  // namespace heddle::backends
