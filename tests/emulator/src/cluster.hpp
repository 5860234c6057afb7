/// @file
/// The blocks that run together, and the barrier that they share.
#pragma once

#include "block.hpp"
#include "fibers.hpp"

#include <random>

namespace heddle::emulator {

/// Runs the clusters of a grid, one at a time. Each thread of the host has one.
class Cluster {
 public:
  /// The mbarriers that a block may have here.
  static constexpr int most_mbarriers = 95;

  /// A block's agents are its threads, then its mbarriers, then one for the cluster's barrier.
  static int agents_in_block(const Grid& grid) {
    return grid.threads + (grid.sm_90a ? most_mbarriers + 1 : 0);
  }
  static std::uint16_t barrier_agent(const Grid& grid) { return agents_in_block(grid) - 1; }

  /// Runs all clusters of @p launched, in a shuffled order.
  void run(const Grid& launched);

  /// Ends the kernel with @p message, and throws a Fault from run().
  [[noreturn]] void abandon(std::string message);

  /// Its block number @p rank, which must still be there for @p instruction.
  Block& reach(int rank, const char* instruction);

  /// Holds the running thread up in @p instruction, until it is woken.
  void suspend(const char* instruction) {
    Thread& thread = *Thread::active;
    thread.waits_in = instruction;
    fibers_.wait();
    Thread::active = &thread;
  }
  void wake(Thread& thread) {
    thread.waits_in = nullptr;
    fibers_.wake(thread.block->rank * grid.threads + thread.index);
  }

  /// The numbers of @p count threads in a new order, in which each warp's stay together.
  std::span<const int> shuffled(int count);

  /// The running thread arrives at the cluster's barrier, relaxed.
  void arrive_at_barrier();
  /// It waits until all have arrived that have not exited.
  void wait_at_barrier();
  /// It exits, and no longer counts.
  void leave_barrier();

  Clocks clocks;  ///< First, as it outlives all Knowledge.
  Grid grid{};    ///< The launch.

 private:
  static void thread_main(int number, void* cluster);
  void run_cluster(int number);
  void end_phase_if_complete();
  [[nodiscard]] std::string places() const;

  Fibers fibers_;
  std::deque<Block> blocks_;
  std::vector<int> order_;
  std::minstd_rand random_;
  std::string fault_;

  struct Barrier {
    int missing = 0;  // Threads that have neither arrived nor exited.
    int live = 0;
    int phase = 0;
    News news;
    Knowledge last_phase;
    std::vector<Thread*> waiters;
  } barrier_;
};

}  // namespace heddle::emulator
