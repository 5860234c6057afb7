#include "fibers.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace heddle::emulator {

Fibers::~Fibers() {
  for (auto& stack : stacks_) allocator_.deallocate(stack);
}

int Fibers::run(std::span<const int> order, Body* body, void* argument) {
  while (stacks_.size() < order.size()) stacks_.push_back(allocator_.allocate());
  contexts_.resize(order.size() + 1);
  for (const int number : order) {
    // Stacks that all began at a page's end would compete for the same few sets of the cache.
    const int stagger = number % 32 * 192;
    const auto& stack = stacks_[number];
    context(number) = boost::context::detail::make_fcontext(static_cast<char*>(stack.sp) - stagger,
                                                            stack.size - stagger, start);
  }
  ready_.resize(std::max(ready_.size(), order.size() / 32));
  warp_ = order.back() / 32;
  for (const int number : order) wake(number);
  body_ = body;
  argument_ = argument;
  const int count = unfinished_ = static_cast<int>(order.size());
  wait();
  if (unfinished_ > 0) {
    // Frames that never returned have left their red zones behind.
    for (int number = 0; number < count; ++number) {
      const auto* top = static_cast<const char*>(context(number));
      __asan_unpoison_memory_region(top, static_cast<const char*>(stacks_[number].sp) - top);
    }
  }
  return unfinished_;
}

void Fibers::wait() {
  int next = host;
  if (ready_[warp_].empty() && !warps_.empty()) {
    warp_ = warps_.back();
    warps_.pop_back();
  }
  if (!ready_[warp_].empty()) {
    next = ready_[warp_].back();
    ready_[warp_].pop_back();
  }
  if (next == current_) return;
  previous_ = std::exchange(current_, next);
  arrive(boost::context::detail::jump_fcontext(context(next), this));
}

void Fibers::stop() {
  warps_.clear();
  for (auto& lanes : ready_) lanes.clear();
  wait();
  std::abort();  // Nothing wakes this fiber again.
}

void Fibers::start(Transfer from) {
  auto& fibers = *static_cast<Fibers*>(from.data);
  fibers.arrive(from);
  fibers.body_(fibers.current_, fibers.argument_);
  --fibers.unfinished_;
  fibers.wait();
}

}  // namespace heddle::emulator
