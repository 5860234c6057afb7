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
  double fragment = 9.71;     ///< Of an SM, for a warp to widen 256 elements.
  double scaled_step = 1.82;  ///< The same to add a step of 16 x 16 sums.
  double tile_warp = 58.3;    ///< The same to start on a tile, beyond what any warp takes.
  /// @}

  /// @name Clocks of the pipeline kernel
  /// @{
  double widen = 1.36;          ///< That a warp keeps its quarter of the SM busy, for each k.
  double widen_step = 238;      ///< The same for each k-tile.
  double lone_widen = 0.257;    ///< That it takes by itself, for each k.
  double lone_step = 435;       ///< The same for each k-tile.
  double scale_step = 39.9;     ///< That a warpgroup waits in each piece of scaled sums.
  double scale_issue = 199;     ///< The least that it keeps the SM busy in a k-tile.
  double scale_column = 0.631;  ///< That it takes to add each of a piece's columns.
  double own_scale = 3.47;      ///< What that grows by, if the column has a scale of its own.
  double part_block = 1.3;      ///< Or if the tile is not whole blocks.
  double sending = 0.00508;     ///< For each byte of such a tile's results, which leave at once.
  double lockstep = 25.2;       ///< What a k-tile loses if blocks share the left factor.
  double sharing = 563;         ///< What a call loses if blocks share either factor.
  double slice = 83.4;          ///< What each slice of a ClusterSum adds.
  /// @}

  /// @name Proportions
  /// @{
  double tail = 0.205;             ///< Of a wave's time in DRAM, what idle SMs in the last add.
  double latency = 0.469;          ///< Of a load's latency, what the ring's length must hide.
  double wide_kernel = 0.0635;     ///< What a kernel for 256 columns loses on any tile.
  double beside_widening = 0.458;  ///< Of the tensor cores' time, what widening does not hide.
  double few_registers = 1.48;     ///< What a warp's own time grows by, with half the registers.
  double doubled = 1.62;           ///< What widening's time grows by, beside a second block.
  double two_stages = 0.118;       ///< What a k-tile's time grows by, with only two stages.
  /// @}
};

}  // namespace heddle::backends
