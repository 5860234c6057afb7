/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/emulator.hpp>
#include <emulator/instructions.hpp>
#include <heddle/backends/ptx/unit.hpp>
#include <heddle/core/device.hpp>

namespace heddle::backends::ptx {

template <class Unit>
cudaError_t describe_device(Device& device) {
  const emulator::Gpu gpu = emulator::settings().gpu;
  device = {.architecture = gpu.architecture, .sms = gpu.sms, .shared_bytes = gpu.shared_bytes};
  for (const int built : Unit::architectures) {
    if (built <= gpu.architecture) device.built_for = most(device.built_for, built);
  }
  device.generation = generation_of(device.built_for, gpu.sm_90a);
  device.l2_bytes = gpu.l2_bytes;
  device.rates = Rates::of(gpu.architecture, gpu.dram_bytes, gpu.double_ratio);
  for (int size = 1; size <= most_in_cluster; ++size)
    device.clusters.of_size[size] = static_cast<std::int16_t>(gpu.sms / size);
  return cudaSuccess;
}

template <class Unit, Generations CompiledFor, class Kernel>
cudaError_t launch(const Kernel& kernel, const Launch& shape, const Device& device, cudaStream_t) {
  static_assert(sizeof(Kernel) <= 32764, "more parameters than CUDA 12.1 and later allow");
  emulator::run({.blocks = shape.blocks,
                 .threads = Kernel::threads,
                 .shared_bytes = shape.shared_bytes,
                 .cluster = shape.cluster,
                 .built_for = device.built_for,
                 .sm_90a = device.generation == Generation::sm90,
                 .compiled = (CompiledFor & only(device.generation)) != 0,
                 .kernel = &kernel,
                 .call = [](const void* object) { (*static_cast<const Kernel*>(object))(); }});
  return cudaSuccess;
}

template <class Unit>
cudaError_t hold_back_next_kernel(cudaStream_t) {
  return cudaSuccess;
}

template <class Unit>
cudaError_t clear(void* memory, std::size_t bytes, cudaStream_t) {
  std::memset(memory, 0, bytes);
  return cudaSuccess;
}

}  // namespace heddle::backends::ptx
