#include "mbarrier.hpp"

#include "cluster.hpp"

#include <emulator/hopper.hpp>

#include <cstring>

namespace heddle::emulator {
namespace {

/// The most that either of an mbarrier's counts can hold.
constexpr int largest_count = (1 << 20) - 1;

/// The barrier at the running block's shared @p address, in the cluster's block number @p rank.
Mbarrier& mbarrier_at(const char* instruction, std::uint32_t address, int rank) {
  Block& block = Block::running_on_hopper(instruction);
  return Mbarrier::find(block.cluster.reach(rank, instruction), block.locate(address, 8, 8));
}

}  // namespace

Mbarrier::Mbarrier(Block& block, int offset, int agent, int arrivals)
    : block_(block),
      offset_(offset),
      agent_(agent),
      arrivals_(arrivals),
      set_up_(block.thread().now()),
      missing_arrivals_(arrivals) {
  if (arrivals < 1 || arrivals > largest_count) fail("no mbarrier counts ", arrivals, " arrivals");
  block.shared.begin_write(block.thread().accessor(Means::mbarrier), offset, 8);  // It never ends.
}

Mbarrier& Mbarrier::find(Block& block, int offset) {
  const auto found = block.mbarriers.find(offset);
  if (found == block.mbarriers.end()) {
    fail("no mbarrier has been set up at shared byte ", offset, " of block ", block.index);
  }
  Mbarrier& barrier = found->second;
  const Viewpoint& user = Thread::running().view;
  if (user.agent != barrier.set_up_.agent && !user.heard->covers(visible, barrier.set_up_) &&
      !user.heard->covers(over, {barrier.published_, Cluster::barrier_agent(block.cluster.grid)})) {
    fail("race: the mbarrier at shared byte ", offset, " of block ", block.index,
         " was set up with no barrier since, or with no fence before a relaxed one");
  }
  return barrier;
}

void Mbarrier::fence() { fenced_ = fenced_ || block_.thread().view.agent == set_up_.agent; }

void Mbarrier::publish() {
  if (fenced_ && block_.thread().view.agent == set_up_.agent) {
    published_ = std::min(published_, block_.cluster.clocks.now());
  }
}

void Mbarrier::arrive(int bytes) {
  if (missing_arrivals_ == 0) fail("one arrival too many at ", describe());
  if (bytes < 0) fail("no mbarrier expects ", bytes, " bytes");
  const Thread& thread = Thread::running();
  if (thread.block != &block_) block_.visitors[thread.view.agent] = thread.now().time;
  news_.add(block_.cluster.clocks, thread.view);
  --missing_arrivals_;
  count_bytes(bytes);
}

void Mbarrier::send(int bytes, Underway write, std::function<void()> land) {
  news_.add(block_.cluster.clocks, Thread::running().view, true);
  deliveries_.push_back({write, std::move(land)});
  count_bytes(-bytes);
}

void Mbarrier::count_bytes(int bytes) {
  missing_bytes_ += bytes;
  if (std::abs(missing_bytes_) > largest_count) fail("too many bytes to count at ", describe());
  if (missing_arrivals_ == 0 && missing_bytes_ < 0) {
    fail("more bytes were sent than expected at ", describe());
  }
  if (is_complete() && (!is_busy() || !waiters_.empty())) end_phase();
}

void Mbarrier::end_phase() {
  Cluster& cluster = block_.cluster;
  for (const Delivery& delivery : deliveries_) {
    delivery.land();
    block_.shared.end(delivery.write, {cluster.clocks.now(), agent_});
  }
  deliveries_.clear();
  news_.add_barrier(cluster.clocks, agent_);
  last_phase_ = news_.copy(cluster.clocks);
  ++phase_;
  missing_arrivals_ = arrivals_;
  for (Thread* waiter : waiters_) cluster.wake(*waiter);
  waiters_.clear();
}

void Mbarrier::wait(int parity) {
  if (parity != 0 && parity != 1) fail("an mbarrier's parity is 0 or 1, not ", parity);
  Thread& thread = block_.thread();
  if (is_complete()) end_phase();
  while (phase_ % 2 == parity) {
    waiters_.push_back(&thread);
    thread.mbarrier = this;
    block_.cluster.suspend(parity == 0 ? "mbarrier_wait for parity 0"
                                       : "mbarrier_wait for parity 1");
    thread.mbarrier = nullptr;
  }
  if (last_phase_) block_.hear(last_phase_);
}

std::string Mbarrier::describe() const {
  return join("the mbarrier at shared byte ", offset_, " of block ", block_.index, ", whose phase ",
              phase_, " lacks ", missing_arrivals_, " of ", arrivals_, " arrivals and ",
              missing_bytes_, " bytes");
}

void mbarrier_init(std::uint32_t barrier, int arrivals) {
  Block& block = Block::running_on_hopper("mbarrier.init");
  const int offset = block.locate(barrier, 8, 8);
  const auto number = static_cast<int>(block.mbarriers.size());
  if (block.mbarriers.contains(offset)) fail("shared byte ", offset, " already holds an mbarrier");
  if (number == Cluster::most_mbarriers) fail("the emulator has only ", number, " mbarriers");
  block.mbarriers.try_emplace(offset, block, offset, block.mbarrier_agent(number), arrivals);
}

void fence_mbarrier_init() {
  for (auto& [offset, barrier] : Block::running_on_hopper("fence.mbarrier_init").mbarriers) {
    barrier.fence();
  }
}

void mbarrier_arrive(std::uint32_t barrier, int rank, int bytes) {
  mbarrier_at("mbarrier.arrive", barrier, rank).arrive(bytes);
}

void mbarrier_wait(std::uint32_t barrier, int parity, std::source_location place) {
  Thread::running().place = place;
  mbarrier_at("mbarrier.try_wait", barrier, cluster_rank()).wait(parity);
  Thread::running().place = {};
}

void store_async(std::uint32_t address, const void* words, std::uint32_t barrier, int rank) {
  Mbarrier& counter = mbarrier_at("st.async", barrier, rank);
  Block& block = Block::running();
  SharedMemory& target = block.cluster.reach(rank, "st.async").shared;
  const int offsets[] = {block.locate(address, 16, 16)};
  std::array<char, 16> data;
  std::memcpy(data.data(), words, data.size());
  counter.send(
      16, target.begin_write(block.thread().accessor(Means::st_async), offsets, counter.agent()),
      [to = target.data(offsets[0]), data] { std::memcpy(to, data.data(), data.size()); });
}

}  // namespace heddle::emulator
