/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/instructions.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends::ptx {

template <int M, int N, int K>
struct Wmma {
  template <class T, bool Left, bool AlongK>
  struct Factor {
    static_assert(AlongK || !Packed<T>, "WMMA's packed factors are contiguous in k");
    static constexpr const char* type = name_of<T>;
    static constexpr emulator::WmmaMatrix matrix{Left ? M : K, Left ? K : N, bits_of<T>,
                                                 Left == AlongK};
    char registers[matrix.rows * matrix.columns * matrix.bits / 8 / 32];

    void load(const char* from, int stride) {
      emulator::wmma_load(registers, matrix, from, stride);
    }
  };

  template <class Sum>
  struct Accumulator {
    static constexpr emulator::WmmaMatrix matrix{M, N, bits_of<Sum>, true};
    Sum registers[M * N / 32];

    template <class A, class B>
    void add_product(const A& a, const B& b) {
      add_popcount<false>(a, b);
    }

    template <bool Xor, class A, class B>
    void add_popcount(const A& a, const B& b) {
      thread_local const emulator::Product* product = nullptr;
      if (product == nullptr) {
        product = &emulator::decode_wmma(M, N, K, A::type, B::type, name_of<Sum>, Xor);
      }
      emulator::multiply(*product, registers, a.registers, b.registers);
    }

    void store(char* to, int stride) const { emulator::wmma_store(to, stride, matrix, registers); }
  };
};

}  // namespace heddle::backends::ptx
