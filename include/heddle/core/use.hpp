/// @file
/// One operand in one role, as plain data, so that the checks are compiled only once.
#pragma once

#include <heddle/core/layouts.hpp>
#include <heddle/core/overlap.hpp>

namespace heddle::detail {

/// The kinds of operand.
enum class Kind : std::uint8_t {
  matrix,      ///< A value for each row and column.
  per_row,     ///< One for each row.
  per_column,  ///< One for each column.
  scalar       ///< One for all.
};

/// What the members of a batch differ in.
enum class Grouping : std::uint8_t {
  none,  ///< Nothing.
  rows,  ///< m. The problem gives the total.
  depth  ///< k. The problem gives the total.
};

/// What an operand is used as.
enum class Role : std::uint8_t {
  output,        ///< A result.
  left,          ///< The m x k factor.
  right,         ///< The k x n factor.
  element_wise,  ///< An input outside the product.
  ends           ///< Where each group ends.
};

/// The memory that the caller gave for an operand.
struct Binding {
  const void* data = nullptr;  ///< The first element, or a table of pointers.
  Index ld = 0;                ///< The leading dimension.
  Index batch_stride = 0;      ///< Elements from matrix to matrix.
  bool has_ld = false;         ///< Whether `ld` was given.
  bool has_stride = false;     ///< Whether `batch_stride` was given.
  bool table = false;          ///< Whether `data` is a table of pointers.
  bool by_value = false;       ///< Whether it is a scalar that came by value, and so has no memory.
  bool has_count = false;      ///< Whether `count` was given.
  Index count = 0;             ///< The rows of a matrix that is read or written by an index.
  Index rows = -1;             ///< An mdspan's rows, to check against the problem's.
  Index columns = -1;          ///< Its columns.
  Index matrices = -1;         ///< Its matrices.
  Index step = 1;              ///< Its stride in the direction that must be contiguous.
};

/// An operand in one Role.
struct Use {
  const char* name;              ///< The operand's name.
  Kind kind;                     ///< Its kind.
  Role role;                     ///< Its role.
  int bits;                      ///< The width of an element.
  int alignment;                 ///< The bytes that an element is aligned to.
  Along along;                   ///< The direction of its lines.
  int interleave;                ///< The length of their pieces, or 0.
  Binding binding;               ///< Its memory. The checks fill in the defaults.
  Index depth = 0;               ///< For a factor, the length of its product's sums.
  const char* depth_name = "k";  ///< What that is called.
  bool transposed = false;       ///< For a factor, whether the product uses its transpose.
  int block_rows = 0;            ///< For its scales or zeros, the rows that share each. Else 0.
  int block_columns = 0;         ///< The columns that do.
  bool read_across = false;      ///< Whether `partner` reads it in other columns.
  bool indexed = false;          ///< Whether an index picks its rows.
  bool single = false;           ///< Whether it is one array for all groups, which share it out.
  bool result = false;  ///< Whether it is a vector or scalar output, here or in another use.
  bool in_totals =
      false;             ///< Whether it is used after a reduction, so also if that is over nothing.
  bool live = false;     ///< Whether it is read or written at all.
  bool aligned = false;  ///< Found by the checks: whether every line starts on 16 bytes.
  Footprint bytes{};     ///< Found by the checks: the memory that is known to be used.
};

}  // namespace heddle::detail
