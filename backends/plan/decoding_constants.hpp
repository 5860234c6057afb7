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
  double fragment = 13.2;     ///< Of an SM, for a warp to widen 256 elements.
  double scaled_step = 2.48;  ///< The same to add a step of 16 x 16 sums.
  /// @}

  /// @name Clocks of the pipeline kernel
  /// @{
  double widen = 2.23;          ///< That a warp keeps its quarter of the SM busy, for each k.
  double widen_step = 188;      ///< The same for each k-tile.
  double lone_widen = 1.66;     ///< That it takes by itself, for each k.
  double lone_step = 319;       ///< The same for each k-tile.
  double scale_step = 191;      ///< That a warpgroup waits in each piece of scaled sums.
  double scale_column = 0.917;  ///< That it takes to add each of a piece's columns.
  double own_scale = 2;         ///< What that grows by, if the column has a scale of its own.
  double lockstep = 33;         ///< What a k-tile loses if blocks share the left factor.
  double slice = 156;           ///< What each slice of a ClusterSum adds.
  /// @}

  /// @name Proportions
  /// @{
  double beside_widening = 0.443;  ///< Of the tensor cores' time, what widening does not hide.
  double scaled_time = 1.24;       ///< What their time grows by, beside scaling.
  double doubled = 1.79;           ///< What widening's time grows by, beside a second block.
  double two_stages = 0.134;       ///< What a k-tile's time grows by, with only two stages.
  /// @}
};

}  // namespace heddle::backends
