/// @file
/// Turing's load of whole 8 x 8 matrices from shared memory into a warp's registers.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Loads four matrices of eight 16-byte rows. Lane 8i + r names row r of matrix i in @p row.
///
/// Register i of lane 4g + t gets 16-bit values 2t and 2t + 1 of row g of matrix i, or with
/// @p Transpose value g of rows 2t and 2t + 1.
template <bool Transpose>
HEDDLE_DEVICE Array<std::uint32_t, 4> ldmatrix(const char* row) {
  Array<std::uint32_t, 4> r;
  if constexpr (Transpose) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
  }
  return r;
}

/// @}

}  // namespace heddle::backends::ptx
