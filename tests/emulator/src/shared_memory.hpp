/// @file
/// A block's shared memory, which knows who touched each byte last.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace heddle::emulator {

/// Who makes an access: a thread's number, or whole_warp() for an instruction of all its lanes.
using Agent = int;

/// The Agent that stands for all lanes of @p warp.
constexpr Agent whole_warp(int warp) { return 1024 + warp; }

/// Shared memory with a race detector.
///
/// Two accesses to a byte, one of them a write, must be by one thread or have a barrier between
/// them. Barriers advance a clock, and each byte bears the time and the agent of its last write and
/// of its reads, so a race is found in whichever order the threads happen to run.
class SharedMemory {
 public:
  /// What memory holds until it is written: a NaN in every floating-point type.
  static constexpr unsigned char poison = 0xFF;

  /// Starts a block that has @p bytes.
  void reset(int bytes);

  /// The address that kernels know it by. No data lies there: a plain dereference crashes.
  static char* window();

  /// The offset of an access, which must be in bounds and aligned.
  int locate(const char* address, int bytes, int alignment) const;

  void read(Agent agent, int offset, void* value, int bytes);
  void write(Agent agent, int offset, const void* value, int bytes);

  /// Hands bytes to a cp.async. They are poison, and must not be touched, until it lands.
  void reserve(Agent agent, int offset, int bytes);
  void land(Agent agent, int offset, const void* value, int bytes);

  void sync_block() { block_synced_ = tick(); }
  void sync_warp(int warp) { warp_synced_[warp] = tick(); }

 private:
  /// A time in the high bits and an agent in the low ones.
  using Stamp = std::uint32_t;

  Stamp tick();
  [[nodiscard]] bool precedes(Stamp earlier, Agent agent) const;
  void check(const std::vector<Stamp>& stamps, Agent agent, int offset, int bytes) const;

  std::vector<unsigned char> data_;
  std::vector<Stamp> writes_;
  std::vector<Stamp> reads_;
  Stamp now_ = 0;
  Stamp block_synced_ = 0;
  std::array<Stamp, 32> warp_synced_{};
};

}  // namespace heddle::emulator
