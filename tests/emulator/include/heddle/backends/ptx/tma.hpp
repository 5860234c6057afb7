/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/hopper.hpp>
#include <heddle/backends/ptx/tensor_map.hpp>

namespace heddle::backends::ptx {

// NOLINTBEGIN(misc-unused-using-decls): they are this header's interface.
using emulator::fence_proxy_async;
using emulator::prefetch_tensor_map;
using emulator::tma_store_commit;
// NOLINTEND(misc-unused-using-decls)

inline void tma_prefetch(const TensorMap& map, Corner corner) {
  emulator::tma_prefetch(map, {corner.at, corner.line, corner.matrix, corner.part});
}

inline void tma_load_multicast(std::uint32_t to, const TensorMap& map, Corner corner,
                               std::uint32_t barrier, std::uint32_t blocks, bool /*streams*/) {
  emulator::tma_load(to, map, {corner.at, corner.line, corner.matrix, corner.part}, barrier,
                     blocks);
}

inline void tma_load(std::uint32_t to, const TensorMap& map, Corner corner, std::uint32_t barrier,
                     bool /*streams*/) {
  emulator::tma_load(to, map, {corner.at, corner.line, corner.matrix, corner.part}, barrier,
                     1U << emulator::cluster_rank());
}

inline void tma_store(const TensorMap& map, Corner corner, std::uint32_t from, bool /*streams*/) {
  emulator::tma_store(map, {corner.at, corner.line, corner.matrix, corner.part}, from);
}

template <int Pending>
void tma_store_wait_read() {
  emulator::tma_store_wait_read(Pending);
}

}  // namespace heddle::backends::ptx
