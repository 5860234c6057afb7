/// @file
/// What the library needs to know about a GPU, and how it asks one to run a kernel.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::detail {

/// The instruction sets that differ for Heddle. Machine code or PTX is built for exactly one.
enum class Generation : std::uint8_t {
  none,  ///< No device code: the host pass of the compiler, or a GPU before Volta.
  sm70,  ///< Volta.
  sm75,  ///< Turing.
  sm80,  ///< Ampere and everything later, except for sm_90a.
  sm90,  ///< Hopper with its own instructions (sm_90a).
};

/// The generation of code built for @p architecture (750 for sm_75), with sm_90a's @p features.
HEDDLE_HOST_DEVICE constexpr Generation generation_of(int architecture, bool features) {
  if (architecture == 900 && features) return Generation::sm90;
  if (architecture >= 800) return Generation::sm80;
  if (architecture >= 750) return Generation::sm75;
  return architecture >= 700 ? Generation::sm70 : Generation::none;
}

/// A set of generations, as a bit for each.
using Generations = unsigned;

/// The set that holds @p generation alone.
HEDDLE_HOST_DEVICE constexpr Generations only(Generation generation) {
  return 1U << static_cast<unsigned>(generation);
}

/// The set of @p first and all later ones.
constexpr Generations since(Generation first) { return ~(only(first) - 1); }

/// The most blocks that any GPU puts in a cluster.
inline constexpr int most_in_cluster = 8;

/// How many clusters of each size a GPU runs at once, with one block on each SM. A cluster's SMs
/// are neighbours, so some are left over: an H100 has 132, and may fit only 30 clusters of four.
struct ClusterCounts {
  std::int16_t of_size[most_in_cluster + 1] = {};  ///< The counts.

  /// Whether all are the same.
  friend bool operator==(const ClusterCounts&, const ClusterCounts&) = default;
};

/// What one SM of a card does in a clock, as a share of what an H100's does.
struct Rates {
  double dram = 1;     ///< Bytes from DRAM, if all SMs read.
  double tensor = 1;   ///< Multiply-adds by `mma.sync`.
  double lanes = 1;    ///< Multiply-adds of floats, on the ordinary cores.
  double doubles = 1;  ///< Multiply-adds of doubles.

  /// Those of a card of some @p architecture, after NVIDIA's tables of throughput.
  /// @param dram_bytes    the peak of its DRAM, in bytes for each SM and clock
  /// @param double_ratio  how many times slower its doubles are than its floats
  static constexpr Rates of(int architecture, double dram_bytes, int double_ratio) {
    constexpr double h100_bytes = 12.8;
    const double tensor = architecture >= 900 ? 1 : (architecture == 800 ? 0.8 : 0.4);
    const double lanes = architecture > 800 ? 1 : 0.5;
    return {dram_bytes > 0 ? dram_bytes / h100_bytes : 1, tensor, lanes,
            lanes * 2 / most(double_ratio, 2)};
  }

  /// Whether all are the same.
  friend bool operator==(const Rates&, const Rates&) = default;
};

/// A GPU, as one translation unit's code sees it.
struct Device {
  int architecture = 0;  ///< The card's own: 900 for an H100.
  int built_for = 0;     ///< That of the code that the card runs, or 0 if there is none for it.
  Generation generation = Generation::none;  ///< The generation of that code.
  int sms = 0;                               ///< Multiprocessors.
  int shared_bytes = 0;                      ///< The most shared memory that a block may have.
  int l2_bytes = 0;                          ///< The size of its L2 cache.
  ClusterCounts clusters{};                  ///< Its room for clusters, where the code has them.
  Rates rates{};                             ///< Its speeds.
  /// Whether a kernel may start while the last one ends: from Hopper on, unless the call forbids
  /// it.
  bool programmatic_launch = false;
};

/// The shape of one kernel launch.
struct Launch {
  int blocks = 1;        ///< Blocks in the grid.
  int shared_bytes = 0;  ///< Shared memory for each.
  int cluster = 1;       ///< Blocks in a cluster.
  bool early = true;     ///< Whether blocks may start while the last kernel ends, if any may.
};

/// What a launch returns if a functor's static shared memory is in the way of the kernel's own.
inline constexpr cudaError_t static_shared_memory_error = cudaErrorUnsupportedLimit;

}  // namespace heddle::detail
