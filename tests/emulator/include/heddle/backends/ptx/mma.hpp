/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/instructions.hpp>
#include <heddle/backends/ptx/mma_form.hpp>

namespace heddle::backends::ptx {

inline bool has_fp8_mma() { return emulator::built_for() >= 890; }

template <class Form, class Sum, int Sums, class Register, int As, int Bs>
void mma(Array<Sum, Sums>& c, const Array<Register, As>& a, const Array<Register, Bs>& b) {
  static_assert(std::is_same_v<Sum, typename Form::Sum>);
  thread_local const emulator::Product* product = nullptr;
  if (product == nullptr) {
    product = &emulator::decode_mma(Form::opcode.letters, sizeof(a), sizeof(b), sizeof(c));
  }
  emulator::multiply(*product, &c, &a, &b);
}

}  // namespace heddle::backends::ptx
