/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/hopper.hpp>
#include <heddle/core/spelling.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

// NOLINTBEGIN(misc-unused-using-decls): they are this header's interface.
using emulator::wgmma_commit;
using emulator::wgmma_fence;
// NOLINTEND(misc-unused-using-decls)

template <int Pending>
void wgmma_wait() {
  emulator::wgmma_wait(Pending);
}

inline void wgmma_fence_register(std::uint32_t& /*word*/) {}

inline constexpr int wgmma_chain = 4;

template <class Form, int First = 0, int Words>
void wgmma(Array<std::uint32_t, Words>& d, std::uint64_t a, std::uint64_t b, bool add) {
  static_assert(First + Form::words <= Words);
  thread_local const emulator::GroupProduct* product = nullptr;
  if (product == nullptr) {
    product = &emulator::decode_wgmma(Form::opcode.letters, Form::options.letters, Form::words);
  }
  for (int i = 0; i < wgmma_chain; ++i)
    emulator::wgmma(*product, &d[First], a + i * Form::a_step, b + i * Form::b_step, add || i > 0);
}

template <class Form, int First = 0, int Words>
void wgmma_from_registers(Array<std::uint32_t, Words>& d, const Array<std::uint32_t, 8>& a,
                          const Array<std::uint64_t, 2>& b, bool add) {
  static_assert(First + Form::words <= Words);
  thread_local const emulator::GroupProduct* product = nullptr;
  if (product == nullptr) {
    product = &emulator::decode_wgmma(Form::opcode.letters, Form::options.letters, Form::words);
  }
  emulator::wgmma_from_registers(*product, &d[First], &a[0], b[0], add);
  emulator::wgmma_from_registers(*product, &d[First], &a[4], b[1], true);
}

}  // namespace heddle::backends::ptx
