/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::ptx {

template <bool Transpose>
Array<std::uint32_t, 4> ldmatrix(const char* row) {
  Array<std::uint32_t, 4> registers;
  emulator::ldmatrix(&registers, row, Transpose);
  return registers;
}

}  // namespace heddle::backends::ptx
