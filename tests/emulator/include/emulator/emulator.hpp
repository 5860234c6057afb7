/// @file
/// What a test sees of the emulator, which runs the library's kernels on the CPU.
///
/// The headers in `heddle/backends/ptx/` beside this one come first on the include path and take
/// the place of the library's, so `heddle::run` works as it does on a GPU, on host pointers, and
/// has finished when it returns. Whatever a GPU might punish makes it throw a Fault.
#pragma once

#include <cstdint>
#include <stdexcept>

#ifndef HEDDLE_EMULATED_ARCHITECTURES
/// What a translation unit pretends to be built for. Each generation adds its kernels to compile.
#define HEDDLE_EMULATED_ARCHITECTURES 700, 750, 800
#endif

namespace heddle::emulator {

/// A kernel broke a rule of the hardware. The message names the rule, the block and the thread.
struct Fault : std::logic_error {
  using std::logic_error::logic_error;
};

/// The emulated card. It runs the newest of the unit's architectures that is not newer than itself.
struct Gpu {
  int architecture;  ///< 750 for compute capability 7.5.
  int sms;           ///< Multiprocessors. The cards below have few, so small problems make waves.
  int shared_bytes;  ///< The most shared memory that a block may have.
  bool sm_90a = false;       ///< Whether code for 900 has Hopper's features.
  int l2_bytes = 50 << 20;   ///< The size of L2.
  double dram_bytes = 12.8;  ///< DRAM's peak, in bytes for each SM and clock.
  int double_ratio = 2;      ///< How many times slower doubles are than floats.
};

inline constexpr Gpu volta{700, 4, 96 * 1024};          ///< As a V100.
inline constexpr Gpu turing{750, 4, 64 * 1024};         ///< As a T4.
inline constexpr Gpu ampere{800, 4, 163 * 1024};        ///< As an A100.
inline constexpr Gpu ada{890, 4, 99 * 1024};            ///< As an L4.
inline constexpr Gpu hopper{900, 8, 227 * 1024, true};  ///< As an H100.

/// The passes through the 32 banks that one kind of shared-memory instruction took.
struct Passes {
  std::int64_t needed = 0;     ///< Had there been no conflict.
  std::int64_t conflicts = 0;  ///< On top of those.
};

/// Running totals of the traffic in shared memory.
struct BankCounts {
  Passes loads;   ///< Plain loads, ldmatrix and WMMA's loads.
  Passes stores;  ///< Plain stores, cp.async and stmatrix.
};

/// Running totals of the boxes that TMA has moved. A multicast counts once.
struct BoxCounts {
  std::int64_t loaded = 0;  ///< Into shared memory.
  std::int64_t stored = 0;  ///< Out of it.
  /// The loaded ones that were not all inside their tensor, by dimension, the contiguous one first.
  std::int64_t overhanging[5] = {};
};

/// How kernels are run.
struct Settings {
  Gpu gpu = ampere;             ///< The current device.
  unsigned seed = 1;            ///< Decides the order of blocks, warps and lanes.
  BankCounts* banks = nullptr;  ///< Where to count bank conflicts, if anywhere.
  BoxCounts* boxes = nullptr;   ///< Where to count boxes, if anywhere.
  bool trace = true;            ///< Whether a fault also prints the kernel's call stack.
};

/// The settings of the whole process. Do not change them while another thread runs a kernel.
Settings& settings();

/// Replaces the settings for as long as it lives.
class Scope {
 public:
  explicit Scope(const Settings& replacement) : outer_(settings()) { settings() = replacement; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { settings() = outer_; }

 private:
  Settings outer_;
};

}  // namespace heddle::emulator
