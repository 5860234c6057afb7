/// @file
/// The handle and the flags of BLAS-style calls.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/heddle.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace heddle::blas {

/// What is done to a factor before the product. The values are those of `cublasOperation_t`.
enum class Op : int {
  n,  ///< Nothing.
  t,  ///< It is transposed.
  c,  ///< It is transposed and, if complex, conjugated.
};

/// A flag that is known at compile time.
///
/// A plain flag compiles kernels for each of its values. `fixed<Op::t>` compiles those for one.
template <auto Value>
inline constexpr std::integral_constant<decltype(Value), Value> fixed{};

/// A value of the enumeration @p Enum, plain or `fixed`.
template <class T, class Enum>
concept Flag = std::is_convertible_v<T, Enum>;

/// Where `alpha` and `beta` point.
enum class PointerMode : std::uint8_t {
  host,    ///< To host memory, which the call reads.
  device,  ///< To device memory, which the kernel reads.
};

/// What a cuBLAS handle holds, as a plain value that owns nothing.
/// @tparam Clauses  the clauses that every call through this handle gets, added by `|`
template <class... Clauses>
struct BasicHandle {
  cudaStream_t stream = nullptr;                 ///< The stream that the work is enqueued on.
  void* workspace = nullptr;                     ///< Optional device memory, which adds speed.
  std::size_t workspace_bytes = 0;               ///< The size of #workspace.
  PointerMode pointer_mode = PointerMode::host;  ///< Where `alpha` and `beta` point.
  /// Whether a call that has no #workspace, and would gain from one, may allocate it on the stream.
  bool may_allocate = true;

  /// Whether SHGEMM's functions print each call's plan.
  bool debug_mode = false;
  /// SHGEMM's name for the stream. Once it is changed directly, it counts in place of #stream.
  cudaStream_t cuda_stream = nullptr;
  /// What `shgemm::set_cuda_stream` last gave both names, by which such a change is seen.
  cudaStream_t stream_of_both = nullptr;

  /// For a structured binding, which names the first four members.
  template <std::size_t Place>
  [[nodiscard]] constexpr auto& get() {
    return std::get<Place>(std::tie(stream, workspace, workspace_bytes, pointer_mode));
  }
  /// The same of a constant.
  template <std::size_t Place>
  [[nodiscard]] constexpr auto& get() const {
    return std::get<Place>(std::tie(stream, workspace, workspace_bytes, pointer_mode));
  }
};

/// @p handle with more clauses of the language, such as `split_f16` or `host`.
template <class... Old, class... New>
constexpr BasicHandle<Old..., detail::Clauses<New...>> operator|(BasicHandle<Old...> handle,
                                                                 detail::Clauses<New...> /*more*/) {
  return {handle.stream,       handle.workspace,  handle.workspace_bytes, handle.pointer_mode,
          handle.may_allocate, handle.debug_mode, handle.cuda_stream,     handle.stream_of_both};
}

/// A handle with no clauses.
using Handle = BasicHandle<>;

}  // namespace heddle::blas

/// @cond
// NOLINTBEGIN(bugprone-std-namespace-modification): these two are there to be specialised.
template <class... Clauses>
struct std::tuple_size<heddle::blas::BasicHandle<Clauses...>>
    : std::integral_constant<std::size_t, 4> {};
template <std::size_t Place, class... Clauses>
struct std::tuple_element<Place, heddle::blas::BasicHandle<Clauses...>>
    : std::tuple_element<Place,
                         std::tuple<cudaStream_t, void*, std::size_t, heddle::blas::PointerMode>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
/// @endcond

namespace heddle::detail {

/// The stream that calls through @p handle are enqueued on.
template <class... Clauses>
cudaStream_t stream_of(const blas::BasicHandle<Clauses...>& handle) {
  return handle.cuda_stream == handle.stream_of_both ? handle.stream : handle.cuda_stream;
}

/// A flag that is `fixed`.
template <class T>
concept FixedFlag = std::is_enum_v<std::remove_const_t<decltype(T::value)>>;

/// The enumeration that the flag @p T, plain or `fixed`, is a value of.
template <class T>
struct EnumOf : std::type_identity<T> {};
/// That of a `fixed` one.
template <FixedFlag T>
struct EnumOf<T> : std::remove_const<decltype(T::value)> {};

/// Calls @p then with @p flag as a compile-time constant: one of @p First and @p Rest.
template <auto First, auto... Rest, class Flag, class Then>
Status with_flag(const char* name, Flag flag, Then then) {
  if constexpr (FixedFlag<Flag>) {
    return then(blas::fixed<static_cast<decltype(First)>(Flag::value)>);
  } else if (static_cast<int>(flag) == static_cast<int>(First)) {
    return then(blas::fixed<First>);
  } else if constexpr (sizeof...(Rest) > 0) {
    return detail::with_flag<Rest...>(name, flag, then);
  } else {
    return detail::refuse(StatusCode::invalid_problem, {"`", name, "` is ", static_cast<int>(flag),
                                                        ", which is not one of its values"});
  }
}

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
