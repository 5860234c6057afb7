/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::ptx {

template <bool Transpose, int Count = 4>
Array<std::uint32_t, Count> ldmatrix(const char* row) {
  Array<std::uint32_t, 4> all;
  emulator::ldmatrix(&all, row, Transpose);
  Array<std::uint32_t, Count> registers;
  std::memcpy(&registers, &all, sizeof(registers));
  return registers;
}

template <bool Transpose = false>
void stmatrix(std::uint32_t row, const Array<std::uint32_t, 4>& r) {
  Array<std::uint32_t, 4> registers = r;
  emulator::stmatrix(row, &registers, Transpose);
}

}  // namespace heddle::backends::ptx
