/// @file
/// The forms of wgmma, and how they find their factors in shared memory.
#pragma once

#include "numbers.hpp"

#include <string>

namespace heddle::emulator {

/// One factor of a form.
struct GroupFactor {
  const Format* format;
  const float* values;  ///< The value of each pattern of bits, or null for tf32.
  bool transposed;      ///< Whether it is MN-major, and not K-major.
};

struct GroupProduct {
  std::string name;  ///< The instruction.
  int n, k;          ///< Its shape. It has 64 rows.
  GroupFactor a, b;
  const Format* sum;
  bool negates;         ///< Whether just one factor's sign is turned.
  bool from_registers;  ///< Whether the left factor is in registers.
};

/// A matrix descriptor.
class Descriptor {
 public:
  /// Fails if @p bits are none.
  explicit Descriptor(std::uint64_t bits);

  /// Fills @p addresses with those of the 16-byte chunks in rows (or columns) @p first and on.
  ///
  /// A K-major row has two chunks, which follow each other here. In an MN-major factor, 8 rows have
  /// a chunk for each of the 16 values of k.
  void find_chunks(bool transposed, int first, std::span<int> addresses) const;

 private:
  int start_;
  int leading_;  // The "leading dimension byte offset".
  int stride_;   // The "stride dimension byte offset".
  int swizzle_;  // Its span in bytes: 16 if there is none.
};

}  // namespace heddle::emulator
