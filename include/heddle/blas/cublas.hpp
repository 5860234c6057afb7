/// @file
/// cuBLAS's types, known without its header.
///
/// Its enumerations are told by their enumerators' names. Its functions are found through the type
/// of their handle, when a call site that has included cuBLAS is compiled: these are the only calls
/// that are meant for argument-dependent lookup.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/handle.hpp>

#include <library_types.h>
#include <vector_types.h>

// For `cuComplex`. Plain C++ that has no complex numbers needs no CCCL.
#if __has_include(<cuda/std/complex>)
#include <cuda/std/complex>
#endif

#include <cstring>
#include <new>

/// @cond
struct cublasContext;  // NOLINT(readability-identifier-naming): cuBLAS's name.
/// @endcond

namespace heddle {
namespace detail {

/// `cublasOperation_t`.
template <class T>
concept CublasOperation = std::is_enum_v<T> && requires { T::CUBLAS_OP_N; };
/// `cublasComputeType_t`.
template <class T>
concept CublasComputeType = std::is_enum_v<T> && requires { T::CUBLAS_COMPUTE_32F; };
/// `cublasStatus_t`.
template <class T>
concept CublasStatus = std::is_enum_v<T> && requires { T::CUBLAS_STATUS_SUCCESS; };

/// `cublasHandle_t`, spelled so that calls on it are looked up once @p Later is known.
template <class Later>
using CublasPointer = std::enable_if_t<!std::is_void_v<Later>, ::cublasContext*>;

/// `cublasStatus_t`, if cuBLAS's header has been included by the time that @p Later is known.
template <class Later>
using CublasStatusType = decltype(cublasGetStream_v2(CublasPointer<Later>{}, nullptr));

/// The element type that is laid out like @p T: itself, or that of `cuComplex` and its like.
template <class T>
using FromCublas = std::conditional_t<std::is_same_v<T, ::float2>, c32,
                                      std::conditional_t<std::is_same_v<T, ::double2>, c64, T>>;

/// The `cudaDataType` of the element type @p T, or -1.
template <class T>
inline constexpr int data_type_of = -1;
/// @cond
// clang-format off
template <> inline constexpr int data_type_of<f16> = CUDA_R_16F;
template <> inline constexpr int data_type_of<bf16> = CUDA_R_16BF;
template <> inline constexpr int data_type_of<e4m3> = CUDA_R_8F_E4M3;
template <> inline constexpr int data_type_of<e5m2> = CUDA_R_8F_E5M2;
template <> inline constexpr int data_type_of<float> = CUDA_R_32F;
template <> inline constexpr int data_type_of<double> = CUDA_R_64F;
template <> inline constexpr int data_type_of<std::int8_t> = CUDA_R_8I;
template <> inline constexpr int data_type_of<std::uint8_t> = CUDA_R_8U;
template <> inline constexpr int data_type_of<std::int32_t> = CUDA_R_32I;
template <> inline constexpr int data_type_of<c32> = CUDA_C_32F;
template <> inline constexpr int data_type_of<c64> = CUDA_C_64F;
// clang-format on

template <int Type, class... Ts>
struct WithDataType : std::type_identity<void> {};
template <int Type, class T, class... Rest>
struct WithDataType<Type, T, Rest...>
    : std::conditional_t<data_type_of<T> == Type, std::type_identity<T>,
                         WithDataType<Type, Rest...>> {};
/// @endcond

/// The element type of the `cudaDataType` @p Type, or void.
template <int Type>
using OfDataType = typename WithDataType<Type, f16, bf16, e4m3, e5m2, float, double, std::int8_t,
                                         std::uint8_t, std::int32_t, c32, c64>::type;

/// Whether the compute type @p type is one under which cuBLAS reads `alpha` as a @p Scalar.
template <class Scalar, class Type>
constexpr bool reads_scalars_as(Type type) {
  if constexpr (CublasComputeType<Type>) {
    // By number, since older headers lack some of the names.
    switch (static_cast<int>(type)) {
        // clang-format off
      case 64: case 65: return std::is_same_v<Scalar, f16>;
      case 68: case 69: case 74: case 75: case 77: case 78: return OneOf<Scalar, float, c32>;
      case 70: case 71: case 79: return OneOf<Scalar, double, c64>;
      case 72: case 73: return std::is_same_v<Scalar, std::int32_t>;
      default: return false;
        // clang-format on
    }
  } else {
    return static_cast<int>(type) == data_type_of<Scalar>;
  }
}

/// What cuBLAS would have returned for @p status.
template <CublasStatus Code>
Code cublas_code(const Status& status) {
  switch (status.code()) {
    case StatusCode::ok:
      return Code::CUBLAS_STATUS_SUCCESS;
    case StatusCode::workspace_too_small:
      return Code::CUBLAS_STATUS_ALLOC_FAILED;
    case StatusCode::unsupported_device:
      return Code::CUBLAS_STATUS_ARCH_MISMATCH;
    case StatusCode::cuda_error:
      return status.cuda_error() == cudaErrorInitializationError
                 ? Code::CUBLAS_STATUS_NOT_INITIALIZED
                 : Code::CUBLAS_STATUS_EXECUTION_FAILED;
    default:
      return Code::CUBLAS_STATUS_INVALID_VALUE;
  }
}

/// A `cublasHandle_t` that has been joined to @p Clauses.
template <class... Clauses>
struct CublasHandle {
  ::cublasContext* pointer;  ///< The handle.
};

/// A `cublasHandle_t` with clauses of the language, such as `tf32`.
template <class... New>
constexpr CublasHandle<Clauses<New...>> operator|(::cublasContext* handle,
                                                  Clauses<New...> /*clauses*/) {
  return {handle};
}

/// The same with more clauses.
template <class... Old, class... New>
constexpr CublasHandle<Old..., Clauses<New...>> operator|(CublasHandle<Old...> handle,
                                                          Clauses<New...> /*more*/) {
  return {handle.pointer};
}

/// Receives the value of an enumeration whose type has no name here.
class EnumReceiver {
 public:
  /// A place for the value.
  template <class Enum>
    requires(sizeof(Enum) == sizeof(int))
  operator Enum*() {  // NOLINT(google-explicit-constructor)
    return ::new (static_cast<void*>(bytes_)) Enum{};
  }

  /// The value.
  [[nodiscard]] int value() const {
    int number = 0;
    std::memcpy(&number, bytes_, sizeof number);
    return number;
  }

 private:
  alignas(int) unsigned char bytes_[sizeof(int)]{};
};

/// Gives @p to the stream and the pointer mode of cuBLAS's handle @p from.
template <class... Clauses>
Status read_handle(CublasHandle<Clauses...> from, blas::BasicHandle<Clauses...>& to) {
  const CublasPointer<decltype(from)> pointer = from.pointer;
  EnumReceiver mode;
  if (cublasGetStream_v2(pointer, &to.stream) != 0 || cublasGetPointerMode_v2(pointer, mode) != 0) {
    return {StatusCode::cuda_error, "`handle`: cuBLAS has not initialised it",
            cudaErrorInitializationError};
  }
  // To cuBLAS a null stream is the legacy one, even under `--default-stream per-thread`.
  if (to.stream == nullptr) to.stream = cudaStreamLegacy;
  to.pointer_mode = mode.value() == 0 ? blas::PointerMode::host : blas::PointerMode::device;
  return {};
}

}  // namespace detail

/// Whether @p status is what cuBLAS calls @p code, as in `status == CUBLAS_STATUS_SUCCESS`.
/// @ingroup front_doors
template <detail::CublasStatus Code>
bool operator==(const Status& status, Code code) {
  return static_cast<int>(detail::cublas_code<Code>(status)) == static_cast<int>(code);
}

namespace blas {

/// The outcome of a call that was given cuBLAS's handle or flags. Like cuBLAS's, it may be ignored.
/// @tparam Code  `cublasStatus_t`
template <class Code>
struct CublasResult : Status {
  /// What cuBLAS would have returned.
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Code() const { return detail::cublas_code<Code>(*this); }
};

}  // namespace blas
}  // namespace heddle

#include <heddle/core/restore_macros.hpp>
