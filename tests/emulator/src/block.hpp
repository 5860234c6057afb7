/// @file
/// The block that is running, and how its threads meet.
#pragma once

#include "banks.hpp"
#include "fault.hpp"
#include "fibers.hpp"
#include "shared_memory.hpp"

#include <emulator/instructions.hpp>

#include <random>

namespace heddle::emulator {

/// A cp.async that has been issued and not yet waited for.
struct Copy {
  int group;                  ///< How many groups its thread had committed before it.
  int offset;                 ///< Its target in shared memory.
  int bytes;                  ///< Its size.
  std::array<char, 16> data;  ///< What it will write.
};

/// What the hardware keeps for a thread.
struct Thread {
  std::vector<Copy> copies;        ///< Oldest first.
  int groups = 0;                  ///< How many groups of copies it has committed.
  bool may_use_global = false;     ///< Whether it has waited for the stream's earlier kernels.
  const unsigned* turn = nullptr;  ///< The flag at which it is its turn, if there is one.
  const char* waits_in = nullptr;  ///< The instruction that holds it up, if one does.
};

/// What each lane brought to an instruction of the whole warp.
using LaneOperands = std::array<const void*, 32>;

/// What the hardware keeps for a warp.
struct Warp {
  std::vector<int> waiting;  ///< The threads that have reached its next instruction.
  LaneOperands operands{};   ///< What they brought.
  WarpAccesses accesses;     ///< What its lanes did in shared memory since they last met.
};

/// Runs the blocks of a grid, one at a time. Each thread of the host has one.
class Block {
 public:
  /// The block of the calling kernel.
  static Block& running() {
    if (active == nullptr) fail("a device function was called outside a kernel");
    return *active;
  }

  /// Runs all blocks of @p launched, in a shuffled order.
  void run(const Grid& launched);

  /// Ends the kernel with @p message, and throws a Fault from run().
  [[noreturn]] static void abandon(std::string message);

  [[nodiscard]] int thread_index() const { return fibers_.current(); }
  [[nodiscard]] int warp_index() const { return thread_index() / 32; }
  Thread& thread() { return threads_[thread_index()]; }
  Warp& warp() { return warps_[warp_index()]; }

  /// Fails unless the code is built for @p architecture or later, which @p instruction needs.
  void require(int architecture, const char* instruction) const {
    if (grid.built_for >= architecture) return;
    fail(instruction, " needs sm_", architecture / 10, ", and this is sm_", grid.built_for / 10);
  }

  /// Waits until all lanes have reached @p instruction, which its address identifies.
  /// @returns to the last lane, which must carry it out for all, their @p operands; else null
  const LaneOperands* meet_warp(const char* instruction, const void* operands = nullptr);

  /// Waits until all threads have called this.
  void meet_block();

  Grid grid{};                  ///< The launch.
  int index = 0;                ///< The block's number.
  SharedMemory shared;          ///< Its shared memory.
  BankCounts* banks = nullptr;  ///< Where to count conflicts, if anywhere.

 private:
  static void thread_main();
  void run_block();
  void shuffle_threads();

  static inline thread_local constinit Block* active = nullptr;
  Fibers fibers_;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  std::vector<int> order_;
  int at_barrier_ = 0;
  std::minstd_rand random_;
  std::string fault_;
};

}  // namespace heddle::emulator
