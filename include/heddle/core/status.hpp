/// @file
/// The outcome of a call.
#pragma once

#include <heddle/core/config.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace heddle {

/// The kinds of outcome. Later releases may add more.
/// @ingroup running
enum class StatusCode : std::uint8_t {
  ok,                   ///< The work was enqueued (on `host`: done).
  invalid_problem,      ///< A size or an option is out of range, or offsets would overflow.
  invalid_stride,       ///< A leading dimension or a batch stride cannot describe the matrix.
  null_pointer,         ///< A pointer that would be used is null.
  misaligned,           ///< A pointer or a stride breaks its element's alignment or `aligned<16>`.
  overlap,              ///< The output or the workspace shares memory with an argument or itself.
  workspace_too_small,  ///< A clause or a reduction needs more workspace than was given.
  unsupported_device,   ///< No compiled kernel runs on this device, or none fits it.
  cuda_error,           ///< The CUDA runtime failed: see Status::cuda_error.
};

/// Success, or why a call was refused. A refused call has written nothing.
/// @ingroup running
class [[nodiscard]] Status {
 public:
  /// Success.
  Status() = default;

  /// A failure of kind @p code, told by @p message, caused by @p error if CUDA was involved.
  Status(StatusCode code, std::string message, cudaError_t error = cudaSuccess)
      : code_(code), error_(error), message_(std::move(message)) {}

  /// A copy of @p other.
  Status(const Status& other) = default;
  /// What @p other was.
  Status(Status&& other) = default;
  ~Status() = default;

  /// Becomes @p other. It returns nothing, or nvcc would warn that `status = run(...)` ignores one.
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  [[gnu::noinline]] void operator=(Status other) noexcept {
    code_ = other.code_;
    error_ = other.error_;
    message_ = std::move(other.message_);
  }

  /// Whether the call succeeded.
  [[nodiscard]] bool ok() const { return code_ == StatusCode::ok; }
  /// The kind of outcome.
  [[nodiscard]] StatusCode code() const { return code_; }
  /// What went wrong, with the operand's name and the numbers; "ok" on success.
  [[nodiscard]] std::string message() const { return ok() ? "ok" : message_; }
  /// The CUDA runtime's error, or `cudaSuccess` if it was not the cause.
  [[nodiscard]] cudaError_t cuda_error() const { return error_; }

 private:
  StatusCode code_ = StatusCode::ok;
  cudaError_t error_ = cudaSuccess;
  std::string message_;
};

/// Status by another name, for files in which X11's headers have made that one a macro.
/// @ingroup running
using GemmStatus = Status;

namespace detail {

/// One piece of a message: words or a number.
struct Piece {
  const char* words = nullptr;  ///< The words, or null for a number.
  std::int64_t number = 0;      ///< The number.

  // NOLINTBEGIN(google-explicit-constructor)
  /// Words.
  Piece(const char* text) : words(text) {}
  /// Words, which must outlive the piece.
  Piece(const std::string& text) : words(text.c_str()) {}
  /// A number.
  template <class T>
    requires std::is_convertible_v<T, std::int64_t>
  Piece(T value) : number(static_cast<std::int64_t>(value)) {}
  // NOLINTEND(google-explicit-constructor)
};

/// The @p pieces, joined. Streams and `std::format` would double the library's compile time.
[[gnu::cold, gnu::noinline]] inline std::string text(std::initializer_list<Piece> pieces) {
  std::string joined;
  for (const Piece& piece : pieces) {
    joined += piece.words != nullptr ? piece.words : std::to_string(piece.number).c_str();
  }
  return joined;
}

/// A refusal of kind @p code, told by @p pieces. It is cold, so that no time goes into optimising
/// the paths that lead to it. Compile time is also why much host code is `noinline`.
[[gnu::cold, gnu::noinline]] inline Status refuse(StatusCode code,
                                                  std::initializer_list<Piece> pieces) {
  return {code, text(pieces)};
}

/// The refusal of a workspace that has @p given bytes, where some @p cause has @p needed more.
[[gnu::cold]] inline Status too_little_workspace(std::int64_t given, const char* cause,
                                                 std::int64_t needed) {
  return refuse(StatusCode::workspace_too_small,
                {"`workspace`: it has ", given, " bytes, but ", cause, " needs ", needed,
                 ": ask workspace_bytes()"});
}

/// The outcome of the CUDA call that was to @p purpose.
[[gnu::noinline]] inline Status from_cuda(cudaError_t error, const char* purpose) {
  if (error == cudaSuccess) return {};
  return {StatusCode::cuda_error, text({"could not ", purpose, ": ", cudaGetErrorString(error)}),
          error};
}

}  // namespace detail
}  // namespace heddle
