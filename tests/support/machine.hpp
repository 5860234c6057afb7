/// @file
/// Where the suite runs: a GPU (gpu.cpp), the emulator (emulated.cpp) or the bare CPU
/// (no_card.cpp). Failures are thrown.
#pragma once

#include <support/spec.hpp>

#include <memory>

namespace conformance::machine {

bool is_gpu();

/// The architecture of the card, such as 750, or 0 without one.
int architecture();

/// Whether the machine can run @p backend.
bool runs(Backend backend);

/// Whether work can still be run: a GPU that has faulted is lost to the process.
bool alive();

/// Lets the emulator be the oldest card that has @p backend.
void become(Backend backend);

/// Lets the emulator be Ada, on which Ampere's backend has an instruction for fp8.
void become_ada();

/// Gives the emulator's threads another order.
void reshuffle(unsigned seed);

/// Waits for all streams.
void wait();

/// Copies between any two memories, after the default stream's work.
void copy(void* to, const void* from, Index bytes);

/// Thrown for a Buffer that is too large for this machine.
struct OutOfMemory {};

/// Returns a Buffer's memory.
struct Release {
  void operator()(std::uint8_t* memory) const;
};

/// Memory that kernels can reach.
using Buffer = std::unique_ptr<std::uint8_t, Release>;

/// @p bytes that start on a multiple of 256, with every bit set: NaN in each floating-point type.
Buffer allocate(Index bytes);

}  // namespace conformance::machine
