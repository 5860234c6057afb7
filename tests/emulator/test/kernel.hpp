/// @file
/// Runs a lambda as a kernel.
#pragma once

#include <heddle/backends/ptx/launch.hpp>
#include <heddle/backends/ptx/thread.hpp>

#include <functional>

namespace ptx = heddle::backends::ptx;
namespace emulator = heddle::emulator;
using heddle::detail::Array;

template <int Threads>
struct Kernel {
  static constexpr int threads = Threads;
  std::function<void()> body;
  void operator()() const { body(); }
};

/// A translation unit that has every instruction which the emulator knows.
struct EveryArchitecture {
  static constexpr int architectures[] = {700, 750, 800, 890, 900};
};

template <int Threads = 32, heddle::detail::Generations CompiledFor = ~0U>
void launch(const std::function<void()>& body, heddle::detail::Launch shape = {1, 4096}) {
  heddle::detail::Device device;
  ptx::describe_device<EveryArchitecture>(device);
  ptx::launch<EveryArchitecture, CompiledFor>(Kernel<Threads>{body}, shape, device, nullptr);
}
