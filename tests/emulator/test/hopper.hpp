/// @file
/// Runs a lambda as a kernel on the emulated Hopper, and says what went wrong.
#pragma once

#include "kernel.hpp"

#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/mbarrier.hpp>
#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/tma.hpp>

#include <gtest/gtest.h>

#include <string>

/// The message of the Fault that @p work throws on Hopper, or nothing.
inline std::string fault_of(const std::function<void()>& work, unsigned seed = 1) {
  const emulator::Scope card(
      {.gpu = emulator::hopper, .seed = seed, .boxes = emulator::settings().boxes, .trace = false});
  try {
    work();
  } catch (const emulator::Fault& fault) {
    return fault.what();
  }
  return "";
}

/// A kernel, in @p clusters of @p cluster blocks.
template <int Threads = 64>
std::function<void()> on_hopper(const std::function<void()>& body, int cluster = 1,
                                int clusters = 1) {
  return [=] { launch<Threads>(body, {clusters * cluster, 32 * 1024, cluster}); };
}

/// Whether @p work keeps all rules, in several orders of its threads.
inline testing::AssertionResult is_kept(const std::function<void()>& work) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const std::string fault = fault_of(work, seed);
    if (!fault.empty()) return testing::AssertionFailure() << fault;
  }
  return testing::AssertionSuccess();
}

/// Whether @p work breaks a rule in each of those orders, with a message that holds @p words.
inline testing::AssertionResult is_broken(const char* words, const std::function<void()>& work) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const std::string fault = fault_of(work, seed);
    if (fault.find(words) == std::string::npos) {
      return testing::AssertionFailure() << "the fault is '" << fault << "' with seed " << seed;
    }
  }
  return testing::AssertionSuccess();
}

/// Byte @p offset of shared memory.
inline char* byte_at(int offset) { return ptx::shared_memory() + offset; }
/// Its 32-bit address.
inline std::uint32_t address_of(int offset) { return ptx::shared_address(byte_at(offset)); }
/// The address of a test's mbarrier @p number.
inline std::uint32_t barrier(int number = 0) { return address_of(31 * 1024 + 8 * number); }

inline bool is_thread(int number) { return ptx::thread_index() == number; }

inline void sync_cluster() {
  ptx::cluster_arrive_relaxed();
  ptx::cluster_wait();
}

/// Starts a kernel that has an mbarrier for each count of @p arrivals.
inline void set_up(std::initializer_list<int> arrivals) {
  if (is_thread(0)) {
    for (int number = 0; const int count : arrivals) ptx::mbarrier_init(barrier(number++), count);
    ptx::fence_mbarrier_init();
  }
  sync_cluster();
  ptx::wait_for_earlier_kernels();
}
