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
  double scaled_step = 1.93;  ///< The same to add a step of 16 x 16 sums.
  double tile_warp = 58.3;    ///< The same to start on a tile, beyond what any warp takes.
  /// @}

  /// @name Clocks of the pipeline kernel
  /// @{
  double widen = 1.36;          ///< That a warp keeps its quarter of the SM busy, for each k.
  double widen_step = 238;      ///< The same for each k-tile.
  double lone_widen = 0.257;    ///< That it takes by itself, for each k.
  double lone_step = 435;       ///< The same for each k-tile.
  double scale_step = 43;       ///< That a warpgroup waits in each piece of scaled sums.
  double scale_issue = 199;     ///< The least that it keeps the SM busy in a k-tile.
  double scale_column = 0.785;  ///< That it takes to add each of a piece's columns.
  double own_scale = 3.45;      ///< What that grows by, if the column has a scale of its own.
  double part_block = 1.22;     ///< Or if the tile is not whole blocks.
  double sending = 0.00688;     ///< For each byte of such a tile's results, which leave at once.
  double lockstep = 36.6;       ///< What a k-tile loses if blocks share the left factor.
  double sharing = 682;         ///< What a call loses if blocks share either factor.
  double slice = 69.4;          ///< What each slice of a ClusterSum adds.
  /// @}

  /// @name Proportions
  /// @{
  double tail = 0.321;             ///< Of a wave's time in DRAM, what idle SMs in the last add.
  double wide_kernel = 0.0417;     ///< What a kernel for 256 columns loses on any tile.
  double beside_widening = 0.458;  ///< Of the tensor cores' time, what widening does not hide.
  double few_registers = 1.48;     ///< What a warp's own time grows by, with half the registers.
  double doubled = 1.62;           ///< What widening's time grows by, beside a second block.
  double two_stages = 0.152;       ///< What a k-tile's time grows by, with only two stages.
  /// @}
};

}  // namespace heddle::backends
