/// @file
/// A batch of matrices in memory, of a type and a layout known only at run time.
#pragma once

#include <support/numbers.hpp>

namespace conformance {

/// The place of an element in a batch of matrices.
struct Place {
  Index batch = 0, row = 0, column = 0;
};

/// Vectors and scalars are matrices with one row, one column or both, which stands for all.
struct View {
  std::uint8_t* data = nullptr;
  Type type = Type::none;
  bool by_columns = false;  ///< Whether `ld` separates columns, or groups of them, and not rows.
  Index group = 1;          ///< The rows or columns in a group: the N of an interleaved layout.
  Index batches = 0, rows = 0, columns = 0;
  Index ld = 0, batch_stride = 0;

  [[nodiscard]] __host__ __device__ Index count() const { return batches * rows * columns; }
  /// The elements that lie together in one group.
  [[nodiscard]] Index extent() const { return (by_columns ? rows : columns) * group; }
  [[nodiscard]] Index groups() const { return ((by_columns ? columns : rows) + group - 1) / group; }

  /// The place of element number @p index, counting along rows.
  [[nodiscard]] __host__ __device__ Place place(Index index) const {
    return {index / (rows * columns), index / columns % rows, index % columns};
  }

  /// The distance of an element from `data`, in bits.
  [[nodiscard]] __host__ __device__ Index bit_offset(Place at) const {
    const Index row = rows == 1 ? 0 : at.row, column = columns == 1 ? 0 : at.column;
    const Index outer = by_columns ? column : row, inner = by_columns ? row : column;
    return (at.batch * batch_stride + outer / group * ld + inner * group + outer % group) *
           bits(type);
  }

  [[nodiscard]] __host__ __device__ Value load(Place at) const {
    const Index offset = bit_offset(at);
    const Type part = part_of(type);
    return {decode(part, read(offset)),
            is_complex(type) ? decode(part, read(offset + bits(part))) : 0};
  }

  __host__ __device__ void store(Place at, Value value) const {
    const Index offset = bit_offset(at);
    const Type part = part_of(type);
    write(offset, encode(part, value.re));
    if (is_complex(type)) write(offset + bits(part), encode(part, value.im));
  }

  /// Sets every bit of an element.
  __host__ __device__ void erase(Place at) const {
    write(bit_offset(at), ~std::uint64_t{0});
    if (is_complex(type)) write(bit_offset(at) + bits(type) / 2, ~std::uint64_t{0});
  }

  /// Calls @p visit on every element that shares a byte with the one @p at, if that one is the
  /// byte's first. So threads that write one element each never write the same byte.
  template <class Visit>
  __host__ __device__ void for_byte(Place at, Visit visit) const {
    if (bit_offset(at) % 8 != 0) return;
    const bool along_row = by_columns == (group > 1);
    for (int bit = 0; bit < 8 && at.row < rows && at.column < columns; bit += bits(type)) {
      visit(at);
      ++(along_row ? at.column : at.row);
    }
  }

 private:
  [[nodiscard]] __host__ __device__ std::uint64_t read(Index offset) const {
    const int width = bits(part_of(type));
    const std::uint8_t* first = data + (offset >> 3);
    if (width < 8) return (*first >> (offset & 7)) & ((1U << width) - 1);
    std::uint64_t pattern = 0;
    for (int byte = 0; byte < width / 8; ++byte) pattern |= std::uint64_t{first[byte]} << 8 * byte;
    return pattern;
  }

  __host__ __device__ void write(Index offset, std::uint64_t pattern) const {
    const int width = bits(part_of(type));
    std::uint8_t* first = data + (offset >> 3);
    if (width < 8) {
      const unsigned mask = ((1U << width) - 1) << (offset & 7);
      *first = static_cast<std::uint8_t>((*first & ~mask) | ((pattern << (offset & 7)) & mask));
    }
    for (int byte = 0; byte < width / 8; ++byte) {
      first[byte] = static_cast<std::uint8_t>(pattern >> 8 * byte);
    }
  }
};

}  // namespace conformance
