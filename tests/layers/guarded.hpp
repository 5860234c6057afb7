/// @file
/// Memory on the machine under test, with a copy on the host that says what it should hold.
#pragma once

#include <layers/operand.hpp>
#include <support/machine.hpp>

#include <vector>

namespace layers {

namespace machine = conformance::machine;

using Bytes = std::vector<std::uint8_t>;

/// Bytes that start with every bit set, which is NaN in each floating-point type.
class Guarded {
 public:
  Guarded() = default;

  /// @param before  the bytes between an aligned address and the first one that is used
  /// @param after   those behind the last. Without any, the sanitizers watch its end
  Guarded(Index before, Index bytes, Index after)
      : before_(before),
        image_(before + bytes + after, 0xff),
        memory_(machine::allocate(before + bytes + after)) {}

  /// The first byte that is used, in the host's copy.
  std::uint8_t* on_host() { return image_.data() + before_; }
  /// The address on the machine of @p byte of the host's copy.
  [[nodiscard]] std::uint8_t* on_machine(const std::uint8_t* byte) const {
    return memory_.get() + (byte - image_.data());
  }

  /// The host's copy, guard bands included.
  [[nodiscard]] const Bytes& image() const { return image_; }

  /// Makes the machine's memory what the host's copy is.
  void upload() const {
    if (!image_.empty()) machine::copy(memory_.get(), image_.data(), std::ssize(image_));
  }

  /// What the machine's memory holds now, guard bands included.
  [[nodiscard]] Bytes download() const {
    Bytes bytes(image_.size());
    if (!bytes.empty()) machine::copy(bytes.data(), memory_.get(), std::ssize(bytes));
    return bytes;
  }

 private:
  Index before_ = 0;
  Bytes image_;
  machine::Buffer memory_;
};

}  // namespace layers
