/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::ptx {

template <int Bytes>
void copy_async(char* to, const char* from, bool wanted) {
  emulator::copy_async(to, from, Bytes, Bytes, wanted);
}

template <int Bytes>
void copy_async_padded(char* to, const char* from, int valid) {
  emulator::copy_async(to, from, Bytes, valid, true);
}

inline void commit_copies() { emulator::commit_copies(); }

template <int Pending>
void wait_for_copies() {
  emulator::wait_for_copies(Pending);
}

}  // namespace heddle::backends::ptx
