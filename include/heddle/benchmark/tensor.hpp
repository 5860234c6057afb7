/// @file
/// Operands whose type and layout are known only at run time, so that one harness serves every
/// description. The addressing is written apart from the library's, which it helps to check.
#pragma once

#include <heddle/core/problem.hpp>
#include <heddle/core/status.hpp>

#include <array>
#include <string>

/// The harness behind `heddle/benchmark.hpp` and `heddle/tune.hpp`.
namespace heddle::detail::bench {

/// An element type.
enum class Type : std::uint8_t {
  f16,
  bf16,
  e4m3,
  e5m2,
  f32,
  f64,
  c32,
  c64,
  s8,
  u8,
  s32,
  e8m0,
  e2m1,
  s4,
  u4,
  b1
};

/// What the harness knows about a Type.
struct TypeFacts {
  const char* name;  ///< Its short name.
  int bits;          ///< Its width.
  double roundoff;   ///< The largest relative error of rounding to it, or 0 for an integer.
  double lowest;     ///< Its least finite value.
  double highest;    ///< Its greatest finite value.
};

/// The facts about @p type.
constexpr TypeFacts facts_of(Type type) {
  constexpr std::array<TypeFacts, 16> table{{
      {"f16", 16, 0x1p-11, -65504, 65504},
      {"bf16", 16, 0x1p-8, -0x1.fep127, 0x1.fep127},
      {"e4m3", 8, 0x1p-4, -448, 448},
      {"e5m2", 8, 0x1p-3, -57344, 57344},
      {"f32", 32, 0x1p-24, -0x1.fffffep127, 0x1.fffffep127},
      {"f64", 64, 0x1p-53, -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023},
      {"c32", 64, 0x1p-24, -0x1.fffffep127, 0x1.fffffep127},
      {"c64", 128, 0x1p-53, -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023},
      {"s8", 8, 0, -128, 127},
      {"u8", 8, 0, 0, 255},
      {"s32", 32, 0, INT32_MIN, INT32_MAX},
      {"e8m0", 8, 0.5, 0x1p-127, 0x1p127},
      {"e2m1", 4, 0x1p-2, -6, 6},
      {"s4", 4, 0, -8, 7},
      {"u4", 4, 0, 0, 15},
      {"b1", 1, 0, 0, 1},
  }};
  return table.at(static_cast<std::size_t>(type));
}

/// Whether @p type has an imaginary part.
HEDDLE_HOST_DEVICE constexpr bool is_complex(Type type) {
  return type == Type::c32 || type == Type::c64;
}

/// Whether @p type holds whole numbers.
HEDDLE_HOST_DEVICE constexpr bool is_integer(Type type) {
  return type >= Type::s8 && type != Type::e8m0 && type != Type::e2m1;
}

/// Whether several elements of @p type share a byte.
HEDDLE_HOST_DEVICE constexpr bool is_packed(Type type) { return type >= Type::e2m1; }

/// Whether @p type is a number of 4 or 8 bits.
constexpr bool is_narrow(Type type) { return facts_of(type).bits == 4 || facts_of(type).bits == 8; }

/// A layout: rows or columns, one after another, alone or woven together in groups.
struct Order {
  bool column_major = false;  ///< Whether it is columns that follow one another.
  int group = 1;              ///< How many are woven together: N for an interleaved layout.
};

/// The place of an element in a batch of matrices.
struct Place {
  Index batch;   ///< Its matrix.
  Index row;     ///< Its row.
  Index column;  ///< Its column.
};

/// A batch of matrices in device memory. Vectors and scalars are matrices with extents of 1.
struct Tensor {
  Type type;               ///< Of the elements.
  Order order;             ///< Of each matrix.
  Index rows;              ///< Of each matrix.
  Index columns;           ///< Of each matrix.
  Index batch;             ///< The number of matrices.
  Index ld = 0;            ///< Elements from one group of rows or columns to the next.
  Index batch_stride = 0;  ///< Elements from one matrix to the next.
  void* data = nullptr;    ///< The first element.
  void** table = nullptr;  ///< A pointer to each matrix, in device memory, if it is given so.
  bool single = false;     ///< Whether it is one array that groups share out.
  const std::int32_t* picks = nullptr;  ///< For `read`: where each row is, if an index picks them.

  /// The offset of the element at @p place. An extent of 1 is broadcast, as in NumPy, and past
  /// the last column the columns repeat.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index offset(Place place) const {
    const Index row = least(place.row, rows - 1);
    const Index column = place.column < columns ? place.column : place.column % columns;
    const Index major = order.column_major ? column : row;
    const Index minor = order.column_major ? row : column;
    const Index matrix = least(place.batch, batch - 1) * batch_stride;
    if (order.group == 1) return matrix + major * ld + minor;
    return matrix + major / order.group * ld + minor * order.group + major % order.group;
  }

  /// The bytes that all the matrices take.
  [[nodiscard]] Index bytes() const { return batch * batch_stride * facts_of(type).bits / 8; }
};

/// @p tensor with the least strides that hold it, each line starting on a byte.
inline Tensor packed(Tensor tensor) {
  const Index major = tensor.order.column_major ? tensor.columns : tensor.rows;
  const Index minor = tensor.order.column_major ? tensor.rows : tensor.columns;
  tensor.ld = round_up(minor * tensor.order.group, most(8 / facts_of(tensor.type).bits, 1));
  tensor.batch_stride = ceil_div(major, tensor.order.group) * tensor.ld;
  return tensor;
}

/// "m x n x k", then the batch count if it is not 1, as in `1024x1024x64x96`.
inline std::string shape_of(const Problem& problem) {
  const std::string shape = text({problem.m, "x", problem.n, "x", problem.k});
  return problem.batch == 1 ? shape : text({shape, "x", problem.batch});
}

}  // namespace heddle::detail::bench
