// Launches, and the instructions by which threads know and wait for each other.

#include "block.hpp"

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
  if (grid.cluster != 1) fail("clusters need sm_90a");
  if (const int limit = settings().gpu.shared_bytes; grid.shared_bytes > limit) {
    fail("too much shared memory: ", grid.shared_bytes, " bytes, and the device has ", limit);
  }
  thread_local Block block;
  block.run(grid);
}

int thread_index() { return Block::running().thread_index(); }
int lane_index() { return thread_index() % 32; }
int block_index() { return Block::running().index; }
int block_count() { return Block::running().grid.blocks; }

int warp_index() {
  Block& block = Block::running();
  block.meet_warp("warp_index");  // On a GPU it is a shuffle.
  return block.warp_index();
}

void sync_block() { Block::running().meet_block(); }

void sync_warp() {
  Block& block = Block::running();
  if (block.meet_warp("sync_warp") != nullptr) block.shared.sync_warp(block.warp_index());
}

void wait_for_earlier_kernels() { Block::running().thread().may_use_global = true; }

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
  Block::running().thread().turn = flag;
}

void pass_turn(unsigned* flag, unsigned turn) {
  // Blocks run in the order of their tickets here, so one that did not wait would not come to harm.
  if (std::exchange(Block::running().thread().turn, nullptr) != flag) {
    fail("race: passes turn ", turn, " without having waited for its own");
  }
  store_global(reinterpret_cast<char*>(flag), &turn, sizeof(turn));
}

}  // namespace heddle::emulator
