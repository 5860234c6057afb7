/// @file
/// A cluster's threads, as fibers that take turns on the calling thread of the host.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <span>
#include <vector>

namespace heddle::emulator {

/// Runs a function in many fibers, each until it waits. Each 32 are a warp, which goes on until all
/// of them wait: on a GPU, too, no other warp gets far between two lanes of one instruction. Then
/// the warp that was woken last runs.
///
/// Control passes straight from one fiber to the next. Boost's bare contexts are used because they
/// can be dropped in the middle of a kernel, where a `fiber` would have to be unwound.
class Fibers {
 public:
  using Body = void(int number, void* argument);

  Fibers() = default;
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;
  ~Fibers();

  /// Calls @p body in one fiber for each number in @p order, until none can go on or one stops all.
  /// @returns how many fibers did not reach their end
  int run(std::span<const int> order, Body* body, void* argument);

  /// Lets the waiting fiber @p number go on.
  void wake(int number) {
    const int warp = number / 32;
    if (ready_[warp].empty() && warp != warp_) warps_.push_back(warp);
    ready_[warp].push_back(number);
  }

  /// Suspends the running fiber until it is woken.
  void wait();

  /// Returns from run() at once.
  [[noreturn]] void stop();

 private:
  using Context = boost::context::detail::fcontext_t;
  using Transfer = boost::context::detail::transfer_t;
  static constexpr int host = -1;

  static void start(Transfer from);
  void arrive(Transfer from) { context(previous_) = from.fctx; }
  Context& context(int number) { return contexts_[number - host]; }

  boost::context::protected_fixedsize_stack allocator_{1 << 20};
  std::vector<boost::context::stack_context> stacks_;
  std::vector<Context> contexts_;
  std::vector<std::vector<int>> ready_;  // Each warp's fibers that can go on.
  std::vector<int> warps_;               // The warps that have some, but for the running one.
  int warp_ = 0;                         // The running one.
  Body* body_ = nullptr;
  void* argument_ = nullptr;
  int current_ = host;
  int previous_ = host;
  int unfinished_ = 0;
};

}  // namespace heddle::emulator
