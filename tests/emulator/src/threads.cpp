// Launches, and the instructions by which threads know their place and wait for other blocks.

#include "cluster.hpp"

#include <emulator/hopper.hpp>

#include <utility>

namespace heddle::emulator {

Settings& settings() {
  static Settings current;
  return current;
}

void run(const Grid& grid) {
  if (!grid.compiled) fail("the code for sm_", grid.built_for / 10, " does not hold this kernel");
  if (grid.blocks < 1 || grid.threads < 32 || grid.threads > 1024 || grid.threads % 32 != 0) {
    fail("cannot launch ", grid.blocks, " blocks of ", grid.threads, " threads");
  }
  if (grid.cluster != 1 && !grid.sm_90a) fail("clusters need sm_90a");
  if (grid.cluster < 1 || grid.cluster > 8 || grid.blocks % grid.cluster != 0) {
    fail("cannot launch ", grid.blocks, " blocks in clusters of ", grid.cluster);
  }
  if (const int limit = settings().gpu.shared_bytes; grid.shared_bytes > limit) {
    fail("too much shared memory: ", grid.shared_bytes, " bytes, and the device has ", limit);
  }
  thread_local Cluster cluster;
  cluster.run(grid);
}

int built_for() { return Block::running().cluster.grid.built_for; }

int thread_index() { return Thread::running().index; }
int lane_index() { return thread_index() % 32; }
int block_index() { return Block::running().index; }
int block_count() { return Block::running().cluster.grid.blocks; }
int cluster_rank() { return Block::running_on_hopper("%cluster_ctarank").rank; }
int cluster_index() {
  return block_index() / Block::running_on_hopper("%clusterid").cluster.grid.cluster;
}
int cluster_count() {
  return block_count() / Block::running_on_hopper("%nclusterid").cluster.grid.cluster;
}

void wait_for_earlier_kernels() { Thread::running().may_use_global = true; }

unsigned take_ticket(unsigned* counter) {
  unsigned ticket = 0;
  load_global(&ticket, reinterpret_cast<char*>(counter), sizeof(ticket));
  const unsigned next = ticket + 1;
  store_global(reinterpret_cast<char*>(counter), &next, sizeof(next));
  return ticket;
}

void wait_for_turn(const unsigned* flag, unsigned turn) {
  unsigned seen = 0;
  load_global(&seen, reinterpret_cast<const char*>(flag), sizeof(seen));
  // Blocks that began earlier have ended, and a GPU need not start another until this one has.
  if (seen != turn) fail("deadlock: waits for turn ", turn, " of a block that has not begun");
  Thread::running().turn = flag;
}

void pass_turn(unsigned* flag, unsigned turn) {
  // Blocks run in the order of their tickets here, so one that did not wait would not come to harm.
  if (std::exchange(Thread::running().turn, nullptr) != flag) {
    fail("race: passes turn ", turn, " without having waited for its own");
  }
  store_global(reinterpret_cast<char*>(flag), &turn, sizeof(turn));
}

}  // namespace heddle::emulator
