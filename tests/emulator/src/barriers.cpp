// The barriers of warps, blocks and clusters, and the proxy fence.

#include "cluster.hpp"

#include <emulator/hopper.hpp>

namespace heddle::emulator {
namespace {

/// Counts the running thread in at barrier @p id of @p threads. If it @p waits_in an instruction,
/// it waits for the others.
void count_in(Block& block, int id, int threads, const char* waits_in) {
  Cluster& cluster = block.cluster;
  if (id < 0 || id >= std::ssize(block.barriers)) fail("there is no named barrier ", id);
  if (threads < 32 || threads % 32 != 0 || threads > cluster.grid.threads) {
    fail("a barrier cannot count ", threads, " of a block's ", cluster.grid.threads, " threads");
  }
  NamedBarrier& barrier = block.barriers[id];
  if (barrier.arrived > 0 && barrier.expected != threads) {
    fail("barrier ", id, " is told to count both ", barrier.expected, " and ", threads, " threads");
  }
  if (++barrier.lanes[block.warp_index()] > 32) fail("a warp arrives twice at barrier ", id);
  Thread& thread = block.thread();
  barrier.expected = threads;
  barrier.news.add(cluster.clocks, thread.view);
  if (waits_in != nullptr) thread.named_barrier = id;

  if (++barrier.arrived == threads) {
    const Knowledge news = barrier.news.take();
    barrier = {};
    for (Warp& warp : block.warps) warp.accesses.flush();
    for (const int number : cluster.shuffled(cluster.grid.threads)) {
      Thread& waiter = block.threads[number];
      if (waiter.named_barrier != id) continue;
      waiter.named_barrier = -1;
      waiter.view.heard = news;  // Which holds all that it had heard.
      cluster.wake(waiter);
    }
  }
  if (waits_in != nullptr) cluster.suspend(waits_in);
  thread.waits_in = nullptr;
}

}  // namespace

void sync_block() {
  Block& block = Block::running();
  count_in(block, 0, block.cluster.grid.threads, "sync_block");
}

void sync_warp() {
  Block& block = Block::running();
  if (block.meet_warp("sync_warp") == nullptr) return;
  News news;
  for (const Thread& lane : block.lanes()) news.add(block.cluster.clocks, lane.view);
  const Knowledge all = news.take();
  for (Thread& lane : block.lanes()) lane.view.heard = all;
}

void named_barrier_sync(int id, int threads, bool aligned, std::source_location place) {
  Block& block = Block::running();
  block.thread().place = place;
  if (aligned) block.meet_warp("barrier.sync.aligned");
  count_in(block, id, threads, "named_barrier_sync");
  block.thread().place = {};
}

void named_barrier_arrive(int id, int threads) {
  Block& block = Block::running();
  block.meet_warp("barrier.arrive.aligned");
  count_in(block, id, threads, nullptr);
  block.meet_warp("the end of barrier.arrive.aligned");  // The hardware counts a warp in at once.
}

void cluster_arrive_relaxed() {
  Block& block = Block::running_on_hopper("barrier.cluster.arrive");
  block.meet_live_lanes("barrier.cluster.arrive.aligned");
  block.cluster.arrive_at_barrier();
}

void cluster_wait(std::source_location place) {
  Block& block = Block::running_on_hopper("barrier.cluster.wait");
  block.thread().place = place;
  block.meet_live_lanes("barrier.cluster.wait.aligned");
  block.cluster.wait_at_barrier();
  block.thread().place = {};
}

// It is `.shared::cta`, so it does nothing for what other blocks did in their own memory.
void fence_proxy_async() {
  Block& block = Block::running_on_hopper("fence.proxy.async");
  Clocks& clocks = block.cluster.clocks;
  Viewpoint& view = block.thread().view;
  view.fenced_at = clocks.tick();
  view.heard = block.warp().precedents.find(view.heard, nullptr, [&] {
    return clocks.fence(view.heard, block.threads[0].view.agent,
                        Cluster::agents_in_block(block.cluster.grid));
  });
}

}  // namespace heddle::emulator
