/// @file
/// The arguments of `run`: operands bound to memory, and options.
#pragma once

#include <heddle/core/convert.hpp>
#include <heddle/core/problem.hpp>
#include <heddle/core/use.hpp>

#include <cstddef>

namespace heddle {
namespace detail {

/// An operand with its memory or its value.
/// @tparam Writable  whether the memory was given as not `const`
template <class Op, bool Writable>
struct Bound {
  Binding binding;                         ///< The memory.
  Unpacked<typename Op::Element> value{};  ///< The value of a scalar that came by value.
};

/// An operand that was given @p Ts, which it cannot be bound to.
template <class Op, class... Ts>
struct Mistyped {};

/// What `pointer_array` returns.
template <class T>
struct PointerArray {
  T* const* pointers;  ///< The table.
};

/// What `batch_stride` returns.
struct BatchStride {
  Index elements;  ///< The stride.
};

/// What `rows` returns.
struct RowCount {
  Index rows;  ///< The rows.
};

/// What `stream` returns.
struct StreamOption {
  cudaStream_t stream = nullptr;  ///< The stream.
};

/// What `workspace` returns.
struct WorkspaceOption {
  void* data = nullptr;  ///< The memory.
  Index bytes = 0;       ///< Its size.
};

/// What `max_sms` returns.
struct SmsOption {
  Index sms = INT64_MAX;  ///< The limit.
};

/// What `programmatic_launch` returns.
struct LaunchOption {
  bool allowed = true;  ///< Whether kernels may start early.
};

/// All the options of a call.
struct Options {
  cudaStream_t stream;        ///< From `stream`.
  WorkspaceOption workspace;  ///< From `workspace`.
  Index max_sms;              ///< From `max_sms`.
  bool programmatic_launch;   ///< From `programmatic_launch`.
};

/// What a pointer to elements of @p T may point to. Packed ones and `e8m0` take any kind of byte.
template <class Pointee, class T>
concept Holds = std::is_same_v<std::remove_const_t<Pointee>, T> ||
                ((Packed<T> || OneOf<T, e8m0>) &&
                 OneOf<std::remove_const_t<Pointee>, char, signed char, unsigned char, std::byte>);

/// A `std::mdspan` or `cuda::std::mdspan` with strides, known by its shape so that its header is
/// compiled only by those who use it.
template <class S>
concept Mdspan = requires(const S span) {
  typename S::element_type;
  static_cast<typename S::element_type*>(span.data_handle());
  span.stride(span.rank() - span.extent(0));
};

/// The memory of @p span, as an operand of kind @p K whose lines run @p Direction.
/// With one dimension more than the operand, its first is the batch.
template <Kind K, Along Direction, class S>
Binding binding_of(const S& span) {
  constexpr std::size_t first = S::rank() - (K == Kind::matrix ? 2 : 1);
  const auto extent = [&](std::size_t i) { return static_cast<Index>(span.extent(i)); };
  const auto stride = [&](std::size_t i) { return static_cast<Index>(span.stride(i)); };
  Binding binding;
  binding.data = span.data_handle();
  binding.rows = K == Kind::per_column ? 1 : extent(first);
  binding.columns = K == Kind::per_row ? 1 : extent(S::rank() - 1);
  binding.step = stride(K == Kind::matrix && Direction == Along::row ? first + 1 : first);
  if constexpr (K == Kind::matrix) {
    // A stride that is never taken may be anything.
    constexpr std::size_t across = Direction == Along::row ? first : first + 1;
    binding.has_ld = extent(across) > 1 && span.size() > 0;
    binding.ld = stride(across);
  }
  binding.has_stride = true;
  binding.matrices = first == 0 ? -1 : extent(0);
  binding.batch_stride = first == 0 ? 0 : stride(0);
  return binding;
}

}  // namespace detail

/// @addtogroup running
/// @{

/// The stream to run on, by its @p handle. The default is the null stream, which means what this
/// file's `--default-stream` says.
inline detail::StreamOption stream(cudaStream_t handle) { return {handle}; }

/// Device memory that `run` may overwrite until its work is done. It may hold anything and start
/// anywhere. `workspace_bytes` says how much is worth giving.
inline detail::WorkspaceOption workspace(void* data, std::size_t bytes) {
  return {data, data == nullptr
                    ? 0
                    : static_cast<detail::Index>(detail::least(bytes, detail::too_many - 1))};
}

/// Keeps the work to at most @p sms multiprocessors at a time, which leaves the rest to others.
///
/// If that is fewer than the GPU has, the call's kernels overlap no other kernel of their stream.
inline detail::SmsOption max_sms(Size sms) { return {sms}; }

/// Whether, from Hopper on, the call's kernels are @p allowed to start while the stream's last
/// kernel ends. By default they are. They then wait for it before they read or write anything.
inline detail::LaunchOption programmatic_launch(bool allowed) { return {allowed}; }

/// The @p elements from one matrix's vector to the next: `bias(pointer, batch_stride(n))`.
inline detail::BatchStride batch_stride(Size elements) { return {elements}; }

/// The @p count of rows in a matrix that is gathered or scattered: `x(pointer, ld, rows(count))`.
inline detail::RowCount rows(Size count) { return {count}; }

/// A batch as a table of one pointer for each matrix: `x(pointer_array(table), ld)`.
///
/// The table is in device memory. What it points to cannot be checked for null or for overlap.
template <class T>
detail::PointerArray<T> pointer_array(T* const* pointers) {
  return {pointers};
}

/// @}

}  // namespace heddle
