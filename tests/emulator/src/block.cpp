#include "block.hpp"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <numeric>

namespace heddle::emulator {

void raise_fault(std::string message) { Block::abandon(std::move(message)); }

void Block::abandon(std::string message) {
  Block* block = active;
  if (block == nullptr) throw Fault(message);
  block->fault_ = join(message, " (block ", block->index, ", thread ", block->thread_index(), ")");
  std::string().swap(message);  // This stack is not unwound.
  if (settings().trace) __sanitizer_print_stack_trace();
  block->fibers_.stop();
}

void Block::run(const Grid& launched) {
  grid = launched;
  banks = settings().banks;
  random_.seed(settings().seed);
  shared = {};
  warps_.assign(grid.threads / 32, {});
  order_.resize(grid.threads);
  at_barrier_ = 0;

  std::vector<int> blocks(grid.blocks);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::ranges::shuffle(blocks, random_);
  for (const int block : blocks) {
    index = block;
    run_block();
  }
}

void Block::run_block() {
  shared.reset(grid.shared_bytes);
  threads_.assign(grid.threads, {});
  shuffle_threads();
  active = this;
  const int unfinished = fibers_.run(order_, thread_main);
  active = nullptr;
  if (!fault_.empty()) throw Fault(std::exchange(fault_, {}));
  if (unfinished > 0) {
    const auto stuck = std::ranges::find_if(threads_, &Thread::waits_in);
    fail("deadlock: ", unfinished, " threads of block ", index, " wait for ever, thread ",
         stuck - threads_.begin(), " in ", stuck->waits_in);
  }
  for (Warp& warp : warps_) warp.accesses.flush();
}

void Block::thread_main() {
  Block& block = running();
  block.grid.call(block.grid.kernel);
  // They would land in the memory of whichever block comes next.
  if (!block.thread().copies.empty()) fail("a thread ended with a cp.async in flight");
}

void Block::shuffle_threads() {
  std::vector<int> warps(warps_.size());
  std::iota(warps.begin(), warps.end(), 0);
  std::ranges::shuffle(warps, random_);
  for (auto lanes = order_.begin(); const int warp : warps) {
    std::iota(lanes, lanes + 32, 32 * warp);
    std::shuffle(lanes, lanes + 32, random_);
    lanes += 32;
  }
}

const LaneOperands* Block::meet_warp(const char* instruction, const void* operands) {
  Warp& mine = warp();
  if (!mine.waiting.empty() && threads_[mine.waiting.front()].waits_in != instruction) {
    fail("divergence: this lane is in ", instruction, " and thread ", mine.waiting.front(), " in ",
         threads_[mine.waiting.front()].waits_in);
  }
  mine.operands[thread_index() % 32] = operands;
  if (mine.waiting.size() < 31) {
    mine.waiting.push_back(thread_index());
    thread().waits_in = instruction;
    fibers_.wait();
    return nullptr;
  }
  for (const int waiter : mine.waiting) {
    threads_[waiter].waits_in = nullptr;
    fibers_.wake(waiter);
  }
  mine.waiting.clear();
  if (banks != nullptr) mine.accesses.flush();
  return &mine.operands;
}

void Block::meet_block() {
  thread().waits_in = "sync_block";
  if (++at_barrier_ == grid.threads) {
    at_barrier_ = 0;
    shared.sync_block();
    for (Warp& warp : warps_) warp.accesses.flush();
    shuffle_threads();
    for (const int waiter : order_) {
      threads_[waiter].waits_in = nullptr;
      fibers_.wake(waiter);
    }
  }
  fibers_.wait();
}

}  // namespace heddle::emulator
