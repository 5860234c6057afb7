/// @file
/// The warp-wide matrix multiply-accumulate of Volta, Turing and Ampere.
#pragma once

#include <heddle/backends/ptx/mma_form.hpp>

namespace heddle::backends::ptx {

/// Whether this code is for Ada or later, where single instructions multiply and convert fp8.
/// @ingroup ptx
HEDDLE_DEVICE constexpr bool has_fp8_mma() {
#if __CUDA_ARCH__ >= 890
  return true;
#else
  return false;
#endif
}

/// Runs the instruction that @p Form (an MmaForm) names: @p c += @p a * @p b.
///
/// Each array holds this lane's registers in the order of the PTX manual. Factors are 32-bit words,
/// or doubles. @p c holds `Form::Sum` values, so an f16 accumulator has two to a register.
/// @ingroup ptx
template <class Form, class Sum, int Sums, class Register, int As, int Bs>
HEDDLE_DEVICE void mma(Array<Sum, Sums>& c, const Array<Register, As>& a,
                       const Array<Register, Bs>& b) {
  using Opcode = WordOf<Form::opcode>;
  if constexpr (Float8<typename Form::A> && !has_fp8_mma()) {
    __trap();  // The assembler would refuse it even where it cannot be reached.
  } else if constexpr (std::is_same_v<Sum, f16>) {
    auto h = detail::bit_cast<Array<std::uint32_t, Sums / 2>>(c);
    if constexpr (Sums == 8) {
      asm volatile("%8 {%0, %1, %2, %3}, {%4, %5}, {%6, %7}, {%0, %1, %2, %3};"
                   : "+r"(h[0]), "+r"(h[1]), "+r"(h[2]), "+r"(h[3])
                   : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]), "C"(Opcode::letters));
    } else if constexpr (As == 2) {
      asm volatile("%5 {%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                   : "+r"(h[0]), "+r"(h[1])
                   : "r"(a[0]), "r"(a[1]), "r"(b[0]), "C"(Opcode::letters));
    } else {
      asm volatile("%8 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                   : "+r"(h[0]), "+r"(h[1])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]),
                     "C"(Opcode::letters));
    }
    c = detail::bit_cast<Array<Sum, Sums>>(h);
  } else if constexpr (std::is_same_v<Sum, float>) {
    if constexpr (Sums == 8) {
      asm volatile(
          "%12 {%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, {%10, %11},"
          " {%0, %1, %2, %3, %4, %5, %6, %7};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]), "+f"(c[4]), "+f"(c[5]), "+f"(c[6]),
            "+f"(c[7])
          : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]), "C"(Opcode::letters));
    } else if constexpr (As == 2) {
      asm volatile("%7 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                   : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                   : "r"(a[0]), "r"(a[1]), "r"(b[0]), "C"(Opcode::letters));
    } else {
      asm volatile("%10 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]),
                     "C"(Opcode::letters));
    }
  } else if constexpr (std::is_same_v<Sum, double>) {
    if constexpr (Sums == 2) {
      asm volatile("%4 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+d"(c[0]), "+d"(c[1])
                   : "d"(a[0]), "d"(b[0]), "C"(Opcode::letters));
    } else if constexpr (As == 2) {
      asm volatile("%7 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                   : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                   : "d"(a[0]), "d"(a[1]), "d"(b[0]), "C"(Opcode::letters));
    } else {
      asm volatile("%10 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                   : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]),
                     "C"(Opcode::letters));
    }
  } else if constexpr (Sums == 2) {
    asm volatile("%4 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(c[0]), "+r"(c[1])
                 : "r"(a[0]), "r"(b[0]), "C"(Opcode::letters));
  } else {
    asm volatile("%10 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]),
                   "C"(Opcode::letters));
  }
}

}  // namespace heddle::backends::ptx
