#include "block.hpp"

#include "cluster.hpp"

namespace heddle::emulator {

Block& Block::running_on_hopper(const char* instruction) {
  Block& block = running();
  if (!block.cluster.grid.sm_90a) fail(instruction, " needs sm_90a");
  return block;
}

void Block::start(int number, int place, const Knowledge& nothing) {
  const Grid& grid = cluster.grid;
  const int first_agent = place * Cluster::agents_in_block(grid);
  index = number;
  rank = place;
  banks = settings().banks;
  shared.reset(grid.shared_bytes, first_agent);
  threads.assign(grid.threads, {});
  for (int i = 0; Thread& each : threads) {
    each.block = this;
    each.view = {static_cast<std::uint16_t>(first_agent + i), 0, nothing};
    each.index = i++;
  }
  warps.assign(grid.threads / 32, {});
  barriers = {};
  mbarriers.clear();
  visitors.clear();
  spare_registers = 0;
  short_of_registers.clear();
  exited_ = 0;
  last_words_ = {};
  steps_ = {};
}

void Block::exit_thread() {
  Thread& mine = thread();
  // They would touch the memory of whichever block comes next.
  if (!mine.copies.empty()) fail("a thread ended with a cp.async in flight");
  if (!mine.stores.empty()) fail("a thread ended with a TMA store in flight");
  if (warp().tensor_core.is_busy()) fail("a thread ended with a wgmma in flight");
  mine.exited = true;
  if (++warp().exited + warp().waiting.size() == 32 && warp().counts_exited) release_warp();
  if (cluster.grid.sm_90a) {
    last_words_.add(cluster.clocks, mine.view, true);
    cluster.leave_barrier();
  }
  ++exited_;
  if (has_exited()) check_end();
}

void Block::check_end() {
  for (Warp& each : warps) each.accesses.flush();
  for (std::size_t i = 0; i < warps.size(); ++i) {
    if (warps[i].steps != steps_[i / 4].size()) {
      fail("divergence: warp ", i, " left out an instruction that its warpgroup issued");
    }
  }
  for (std::size_t id = 0; id < barriers.size(); ++id) {
    if (barriers[id].arrived != 0) fail("a block ended with named barrier ", id, " half full");
  }
  for (const auto& [offset, barrier] : mbarriers) {
    if (barrier.is_busy()) fail("a block ended with bytes on their way to shared byte ", offset);
  }
  const Knowledge known = last_words_.take();
  for (const auto& [agent, time] : visitors) {
    if (known->covers(over, {time, static_cast<std::uint16_t>(agent)})) continue;
    const int agents = Cluster::agents_in_block(cluster.grid);
    fail("race: thread ", agent % agents, " of rank ", agent / agents,
         " arrives at a block that may have exited, as nothing there waits for it");
  }
}

void Block::require(int architecture, const char* instruction) const {
  const int built_for = cluster.grid.built_for;
  if (built_for >= architecture) return;
  fail(instruction, " needs sm_", architecture / 10, ", and this is sm_", built_for / 10);
}

// As on an H100: the system has the first KiB, and the high byte is the rank.
std::uint32_t Block::address_of(int offset) const { return (rank << 24) + 1024 + offset; }

int Block::locate(std::uint32_t address, int bytes, int alignment) const {
  return shared.locate(std::ptrdiff_t{address} - address_of(0), bytes, alignment);
}

int Block::mbarrier_agent(int number) const { return threads.back().view.agent + 1 + number; }

const LaneOperands* Block::meet_warp(const char* instruction, const void* operands) {
  return meet(instruction, operands, false);
}

void Block::meet_live_lanes(const char* instruction) { meet(instruction, nullptr, true); }

const LaneOperands* Block::meet(const char* instruction, const void* operands, bool counts_exited) {
  Warp& mine = warp();
  if (!mine.waiting.empty() && mine.waiting.front()->waits_in != instruction) {
    fail("divergence: this lane is in ", instruction, " and thread ", mine.waiting.front()->index,
         " in ", mine.waiting.front()->waits_in);
  }
  mine.operands[thread().index % 32] = operands;
  mine.counts_exited = counts_exited;
  if (mine.waiting.size() + (counts_exited ? mine.exited : 0) < 31) {
    mine.waiting.push_back(&thread());
    cluster.suspend(instruction);
    return nullptr;
  }
  release_warp();
  return &mine.operands;
}

void Block::release_warp() {
  Warp& mine = warp();
  for (Thread* waiter : mine.waiting) cluster.wake(*waiter);
  mine.waiting.clear();
  if (banks != nullptr) mine.accesses.flush();
}

void Block::keep_step(const char* instruction, std::uint64_t operands) {
  if ((warp_index() | 3) >= std::ssize(warps)) fail(instruction, " needs a whole warpgroup");
  std::vector<std::uint64_t>& issued = steps_[warp_index() / 4];
  const std::uint64_t step = operands ^ reinterpret_cast<std::uintptr_t>(instruction);
  if (warp().steps == issued.size()) issued.push_back(step);
  if (issued[warp().steps++] != step) {
    fail("divergence: another warp of the warpgroup has other operands, or no ", instruction);
  }
}

Accessor Block::warp_accessor(Means means) {
  const std::span<Thread> all = lanes();
  Knowledge& common = warp().common;
  common = all[0].view.heard;
  for (int lane = 1; lane < 32; ++lane) {
    const Knowledge& heard = all[lane].view.heard;
    if (heard != all[lane - 1].view.heard) common = cluster.clocks.both(common, heard);
  }
  return {*common, {cluster.clocks.now(), all[0].view.agent, Event::all_lanes}, 0, means};
}

void Block::hear(const Knowledge& news) {
  Knowledge& heard = thread().view.heard;
  heard = warp().precedents.find(heard, news, [&] { return cluster.clocks.either(heard, news); });
}

}  // namespace heddle::emulator
