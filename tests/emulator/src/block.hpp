/// @file
/// What the hardware keeps for a block, its warps and its threads, and how a warp's lanes meet.
#pragma once

#include "banks.hpp"
#include "fault.hpp"
#include "mbarrier.hpp"
#include "shared_memory.hpp"
#include "wgmma.hpp"

#include <emulator/instructions.hpp>

#include <source_location>

namespace heddle::emulator {

class Cluster;

/// A cp.async that has been issued and not yet waited for.
struct Copy {
  int group;                  ///< How many groups its thread had committed before it.
  int offset;                 ///< Its target in shared memory.
  int bytes;                  ///< Its size.
  Underway write;             ///< Its hold on the target.
  std::array<char, 16> data;  ///< What it will write.
};

/// A TMA store that has been issued and not yet waited for.
struct BulkStore {
  int group;                    ///< How many groups its thread had committed before it.
  Underway read;                ///< Its hold on shared memory.
  std::function<void()> leave;  ///< Moves the data.
};

/// What the hardware keeps for a thread.
struct Thread {
  /// The one that calls.
  static Thread& running() {
    if (active == nullptr) fail("a device function was called outside a kernel");
    return *active;
  }
  static inline thread_local constinit Thread* active = nullptr;

  /// What it does at this moment.
  [[nodiscard]] Event now() const { return {view.heard->owner->now(), view.agent}; }
  /// The same, as an access to shared memory.
  [[nodiscard]] Accessor accessor(Means means = Means::plain) const {
    return {*view.heard, now(), view.fenced_at, means};
  }

  Block* block = nullptr;
  int index = 0;  ///< Its number in the block.
  Viewpoint view;
  bool exited = false;

  std::vector<Copy> copies;        ///< Oldest first.
  int groups = 0;                  ///< How many groups of copies it has committed.
  std::vector<BulkStore> stores;   ///< Oldest first.
  int store_groups = 0;            ///< How many groups of those it has committed.
  bool may_use_global = false;     ///< Whether it has waited for the stream's earlier kernels.
  const unsigned* turn = nullptr;  ///< The flag at which it is its turn, if there is one.
  int cluster_arrivals = 0;        ///< How often it has arrived at the cluster's barrier.
  int cluster_waits = 0;           ///< How often it has waited there.

  const char* waits_in = nullptr;      ///< The instruction that holds it up, if one does.
  std::source_location place;          ///< Where that stands, if its wrapper says.
  const Mbarrier* mbarrier = nullptr;  ///< The one that it waits for, if any.
  int named_barrier = -1;              ///< The same.
};

/// What each lane brought to an instruction of the whole warp.
using LaneOperands = std::array<const void*, 32>;

/// What the hardware keeps for a warp.
struct Warp {
  std::vector<Thread*> waiting;  ///< The threads that have reached its next instruction.
  bool counts_exited = false;    ///< Whether that instruction does without lanes that have exited.
  int exited = 0;                ///< How many have.
  LaneOperands operands{};       ///< What they brought.
  WarpAccesses accesses;         ///< What its lanes did in shared memory since they last met.
  Precedents precedents;         ///< What they have lately heard.
  Knowledge common;              ///< What all of them had, at its last access.
  TensorCore tensor_core;        ///< Its wgmma in flight.
  int registers = 0;             ///< Those of each thread, once setmaxnreg has told.
  std::size_t steps = 0;         ///< How many of its warpgroup's instructions it has issued.
};

/// One of a block's 16 barriers.
struct NamedBarrier {
  int expected = 0;                      ///< The threads that it counts.
  int arrived = 0;                       ///< Those that have come.
  std::array<std::uint8_t, 32> lanes{};  ///< Those of each warp.
  News news;
};

/// A block of the running cluster.
class Block {
 public:
  explicit Block(Cluster& owner) : cluster(owner) {}

  /// The block of the calling kernel.
  static Block& running() { return *Thread::running().block; }
  /// The same, for an @p instruction that only sm_90a has.
  static Block& running_on_hopper(const char* instruction);

  /// Becomes block @p number of the grid, which has @p place in its cluster.
  void start(int number, int place, const Knowledge& nothing);

  /// Ends the running thread, and with the last one the block.
  void exit_thread();
  [[nodiscard]] bool has_exited() const { return exited_ == std::ssize(threads); }

  static Thread& thread() { return Thread::running(); }
  static int warp_index() { return thread().index / 32; }
  Warp& warp() { return warps[warp_index()]; }
  std::span<Thread> lanes() { return std::span(threads).subspan(32 * warp_index(), 32); }

  /// Fails unless the code is built for @p architecture or later, which @p instruction needs.
  void require(int architecture, const char* instruction) const;

  /// The 32-bit address of @p offset in its shared memory.
  [[nodiscard]] std::uint32_t address_of(int offset) const;
  /// The offset of an access to such an @p address, which must be in bounds and aligned.
  [[nodiscard]] int locate(std::uint32_t address, int bytes, int alignment) const;

  /// The agent of its mbarrier @p number.
  [[nodiscard]] int mbarrier_agent(int number) const;

  /// Waits until all lanes have reached @p instruction, which its address identifies.
  /// @returns to the last lane, which must carry it out for all, their @p operands; else null
  const LaneOperands* meet_warp(const char* instruction, const void* operands = nullptr);
  /// Waits until all lanes that have not exited have reached @p instruction.
  void meet_live_lanes(const char* instruction);
  /// Fails unless the other warps of the warpgroup issue the same as this one, in the same order.
  void keep_step(const char* instruction, std::uint64_t operands);

  /// An access by an instruction of the whole warp, whose lanes have met.
  Accessor warp_accessor(Means means = Means::plain);
  /// Lets the running thread know @p news.
  void hear(const Knowledge& news);

  Cluster& cluster;
  int index = 0;                ///< Its number in the grid.
  int rank = 0;                 ///< Its number in the cluster.
  BankCounts* banks = nullptr;  ///< Where to count conflicts, if anywhere.
  SharedMemory shared;
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::array<NamedBarrier, 16> barriers;
  std::map<int, Mbarrier> mbarriers;        ///< By their offsets.
  std::map<int, Time> visitors;             ///< When other blocks' threads last arrived at those.
  int spare_registers = 0;                  ///< What warps have given up, for each lane.
  std::vector<Thread*> short_of_registers;  ///< The threads that wait for more.

 private:
  const LaneOperands* meet(const char* instruction, const void* operands, bool counts_exited);
  void release_warp();
  void check_end();

  int exited_ = 0;
  News last_words_;                                  // Of the threads that have exited.
  std::array<std::vector<std::uint64_t>, 8> steps_;  // What each warpgroup has issued.
};

}  // namespace heddle::emulator
