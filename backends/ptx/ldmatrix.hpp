/// @file
/// Turing's load of whole 8 x 8 matrices from shared memory into a warp's registers.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/core/spelling.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Names one form of `ldmatrix`.
template <bool Transpose, int Count>
struct LoadForm {
  /// The instruction as PTX spells it.
  static constexpr Spelling opcode = Spelling{} + "ldmatrix.sync.aligned.m8n8.x" + Count +
                                     (Transpose ? ".trans" : "") + ".shared.b16";
};

/// Loads @p Count (2 or 4) matrices of eight 16-byte rows. Lane 8i + r names row r of matrix i in
/// @p row.
///
/// Register i of lane 4g + t gets 16-bit values 2t and 2t + 1 of row g of matrix i, or with
/// @p Transpose value g of rows 2t and 2t + 1.
template <bool Transpose, int Count = 4>
HEDDLE_DEVICE Array<std::uint32_t, Count> ldmatrix(const char* row) {
  using Opcode = WordOf<LoadForm<Transpose, Count>::opcode>;
  Array<std::uint32_t, Count> r;
  if constexpr (Count == 2) {
    asm volatile("%3 {%0, %1}, [%2];"
                 : "=r"(r[0]), "=r"(r[1])
                 : "r"(shared_address(row)), "C"(Opcode::letters));
  } else {
    asm volatile("%5 {%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)), "C"(Opcode::letters));
  }
  return r;
}

/// Stores four 8 x 8 matrices of 16-bit values in shared memory: the reverse of `ldmatrix`.
template <bool Transpose = false>
HEDDLE_DEVICE void stmatrix(std::uint32_t row, const Array<std::uint32_t, 4>& r) {
  using Form = std::conditional_t<Transpose, Word<'.', 't', 'r', 'a', 'n', 's'>, Word<>>;
  asm volatile("stmatrix.sync.aligned.m8n8.x4%5.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]), "C"(Form::letters)
               : "memory");
}

/// @}

}  // namespace heddle::backends::ptx
