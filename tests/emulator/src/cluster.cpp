#include "cluster.hpp"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace heddle::emulator {
namespace {

std::string place_of(const Thread& thread) {
  if (thread.exited) return "exited";
  std::string text = join("in ", thread.waits_in);
  if (thread.place.line() != 0) {
    const std::string_view file = thread.place.file_name();
    text += join(" (", file.substr(file.rfind('/') + 1), ":", thread.place.line(), ")");
  }
  if (thread.mbarrier != nullptr) text += " at " + thread.mbarrier->describe();
  if (thread.named_barrier >= 0) {
    const NamedBarrier& barrier = thread.block->barriers[thread.named_barrier];
    text += join(" at barrier ", thread.named_barrier, ", which has ", barrier.arrived, " of ",
                 barrier.expected, " threads");
  }
  return text;
}

}  // namespace

void raise_fault(std::string message) {
  if (Thread::active == nullptr) throw Fault(message);
  Thread::active->block->cluster.abandon(std::move(message));
}

void Cluster::abandon(std::string message) {
  const Thread& thread = Thread::running();
  fault_ = join(message, " (block ", thread.block->index, ", thread ", thread.index, ")");
  std::string().swap(message);  // This stack is not unwound.
  if (settings().trace) __sanitizer_print_stack_trace();
  fibers_.stop();
}

void Cluster::run(const Grid& launched) {
  grid = launched;
  random_.seed(settings().seed);
  while (std::ssize(blocks_) < grid.cluster) blocks_.emplace_back(*this);

  std::vector<int> clusters(grid.blocks / grid.cluster);
  std::iota(clusters.begin(), clusters.end(), 0);
  std::ranges::shuffle(clusters, random_);
  for (const int number : clusters) run_cluster(number);
}

void Cluster::run_cluster(int number) {
  clocks.reset(grid.cluster * agents_in_block(grid));
  const Knowledge nothing = clocks.make();
  for (int rank = 0; rank < grid.cluster; ++rank) {
    blocks_[rank].start(number * grid.cluster + rank, rank, nothing);
  }
  barrier_ = {};
  barrier_.missing = barrier_.live = grid.cluster * grid.threads;
  const int unfinished = fibers_.run(shuffled(barrier_.live), thread_main, this);
  Thread::active = nullptr;
  if (!fault_.empty()) throw Fault(std::exchange(fault_, {}));
  if (unfinished > 0) fail("deadlock: ", unfinished, " threads wait for ever", places());
}

void Cluster::thread_main(int number, void* cluster) {
  auto& self = *static_cast<Cluster*>(cluster);
  Block& block = self.blocks_[number / self.grid.threads];
  Thread::active = &block.threads[number % self.grid.threads];
  self.grid.call(self.grid.kernel);
  block.exit_thread();
}

std::string Cluster::places() const {
  std::string text;
  for (int rank = 0; rank < grid.cluster; ++rank) {
    const Block& block = blocks_[rank];
    for (int first = 0; first < grid.threads; first += 32) {
      std::map<std::string, int> lanes;
      for (int lane = 0; lane < 32; ++lane) ++lanes[place_of(block.threads[first + lane])];
      text += join("\n  block ", block.index, ", warp ", first / 32);
      for (const char* mark = ": "; const auto& [place, count] : lanes) {
        text += std::exchange(mark, "; ") + (count == 32 ? "" : join(count, " of 32 ")) + place;
      }
    }
  }
  return text;
}

Block& Cluster::reach(int rank, const char* instruction) {
  if (rank < 0 || rank >= grid.cluster) {
    fail(instruction, " names rank ", rank, " in a cluster of ", grid.cluster);
  }
  if (blocks_[rank].has_exited()) fail(instruction, " reaches rank ", rank, ", which has exited");
  return blocks_[rank];
}

std::span<const int> Cluster::shuffled(int count) {
  std::array<int, 8 * 32> all;
  const auto warps = std::span(all).first(count / 32);
  std::iota(warps.begin(), warps.end(), 0);
  std::ranges::shuffle(warps, random_);
  order_.resize(count);
  for (auto lanes = order_.begin(); const int warp : warps) {
    std::iota(lanes, lanes + 32, 32 * warp);
    std::shuffle(lanes, lanes + 32, random_);
    lanes += 32;
  }
  return order_;
}

void Cluster::arrive_at_barrier() {
  Thread& thread = Thread::running();
  if (thread.cluster_arrivals++ != thread.cluster_waits) {
    fail("arrives at the cluster's barrier again without having waited there");
  }
  for (auto& [offset, mbarrier] : thread.block->mbarriers) mbarrier.publish();
  barrier_.news.add(clocks, thread.view, true);
  --barrier_.missing;
  end_phase_if_complete();
}

void Cluster::wait_at_barrier() {
  Thread& thread = Thread::running();
  if (++thread.cluster_waits != thread.cluster_arrivals) {
    fail("waits at the cluster's barrier without having arrived there");
  }
  if (barrier_.phase < thread.cluster_waits) {
    barrier_.waiters.push_back(&thread);
    suspend("cluster_wait");
  }
  thread.block->hear(barrier_.last_phase);
}

void Cluster::leave_barrier() {
  const Thread& thread = Thread::running();
  barrier_.news.add(clocks, thread.view, true);
  --barrier_.live;
  if (thread.cluster_arrivals <= barrier_.phase) --barrier_.missing;
  end_phase_if_complete();
}

void Cluster::end_phase_if_complete() {
  if (barrier_.missing > 0) return;
  barrier_.news.add_barrier(clocks, barrier_agent(grid));
  barrier_.last_phase = barrier_.news.copy(clocks);
  barrier_.missing = barrier_.live;
  ++barrier_.phase;
  for (Thread* waiter : barrier_.waiters) wake(*waiter);
  barrier_.waiters.clear();
}

}  // namespace heddle::emulator
