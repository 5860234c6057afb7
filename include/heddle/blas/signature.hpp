/// @file
/// Where cuBLAS's GEMM functions have each argument, and what the type of an argument says.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/cublas.hpp>

namespace heddle::detail {

/// `cublasSgemm` and its like.
struct PlainGemm {};
/// `cublasSgemmStridedBatched` and its like.
struct StridedGemm {};
/// `cublasSgemmBatched` and its like, which take a table of pointers for each matrix.
struct BatchedGemm {};

/// The place of each argument after the handle, or -1 if the function has no such argument.
struct BlasPlaces {
  /// The arguments of one matrix.
  struct Matrix {
    int pointer;  ///< Its memory.
    int type;     ///< Its `cudaDataType`.
    int ld;       ///< Its leading dimension.
    int stride;   ///< Its batch stride.
  };

  int transa;   ///< The flag of `a`.
  int transb;   ///< The flag of `b`.
  int m;        ///< The output's rows.
  int n;        ///< Its columns.
  int k;        ///< The length of each sum.
  int alpha;    ///< The factor of the product.
  Matrix a;     ///< The left factor.
  Matrix b;     ///< The right factor.
  int beta;     ///< The factor of the old `c`.
  Matrix c;     ///< The output.
  int batch;    ///< The number of products.
  int compute;  ///< The compute type.
  int algo;     ///< The algorithm, which is a hint that Heddle has no use for.
  int count;    ///< How many there are.

  /// Those of @p Function. An `Ex` function has @p types, and all but `cublasSgemmEx` and
  /// `cublasCgemmEx` end in a compute type and an @p algorithm.
  template <class Function>
  static constexpr BlasPlaces of(bool types, bool algorithm) {
    int taken = 0;
    const auto next = [&](bool present = true) { return present ? taken++ : -1; };
    const auto matrix = [&] {
      return Matrix{next(), next(types), next(), next(std::is_same_v<Function, StridedGemm>)};
    };
    return {.transa = next(),
            .transb = next(),
            .m = next(),
            .n = next(),
            .k = next(),
            .alpha = next(),
            .a = matrix(),
            .b = matrix(),
            .beta = next(),
            .c = matrix(),
            .batch = next(!std::is_same_v<Function, PlainGemm>),
            .compute = next(algorithm),
            .algo = next(algorithm),
            .count = taken};
  }

  /// Those of the variant of @p Function that has @p arguments, if there is one.
  template <class Function>
  static constexpr BlasPlaces with(int arguments) {
    const BlasPlaces plain = of<Function>(false, false);
    const BlasPlaces typed = of<Function>(true, false);
    if (arguments == plain.count) return plain;
    return std::is_same_v<Function, PlainGemm> && arguments == typed.count
               ? typed
               : of<Function>(true, true);
  }
};

/// Stands for an argument that the function does not have.
struct NoArgument {};

/// What is pointed to by an argument that is no pointer.
struct NoPointee {};

/// @p pointer itself, without a qualifier such as `__restrict__`.
template <class T>
constexpr T* plain_pointer(T* pointer) {
  return pointer;
}

/// What an argument of type @p T points to. Unary `+` turns arrays, and classes that convert to a
/// pointer, into that pointer.
template <class T>
struct PointeeOf : std::conditional<std::is_null_pointer_v<T>, void, NoPointee> {};
/// @cond
template <class T>
  requires requires(T& given) { detail::plain_pointer(+given); }
struct PointeeOf<T> : std::remove_pointer<decltype(detail::plain_pointer(+std::declval<T&>()))> {};
/// @endcond

/// What an argument of type @p T points to, with its `const`.
template <class T>
using Pointee = typename PointeeOf<std::remove_reference_t<T>>::type;

/// The pointer @p given, as a pointer to @p T.
template <class T, class Given>
T* pointer_to(Given& given) {
  if constexpr (std::is_null_pointer_v<Given>) {
    return nullptr;
  } else {
    return reinterpret_cast<T*>(+given);
  }
}

/// The element type of memory that is declared to hold @p Declared, and whose `cudaDataType` is
/// given as a @p TypeFlag. The flag decides only if it is `fixed` and the declaration says nothing.
template <class Declared, class TypeFlag = NoArgument>
struct ElementOf : std::type_identity<FromCublas<std::remove_const_t<Declared>>> {};
/// @cond
template <class Declared, FixedFlag TypeFlag>
  requires(!Element<FromCublas<std::remove_const_t<Declared>>>)
struct ElementOf<Declared, TypeFlag>
    : std::type_identity<OfDataType<static_cast<int>(TypeFlag::value)>> {};

template <class... Clauses>
blas::BasicHandle<Clauses...> own_handle(const blas::BasicHandle<Clauses...>& handle);
template <class... Clauses, class = CublasStatusType<CublasHandle<Clauses...>>>
blas::BasicHandle<Clauses...> own_handle(CublasHandle<Clauses...> handle);
template <std::convertible_to<::cublasContext*> T, class = CublasStatusType<T>>
blas::Handle own_handle(const T& handle);
/// @endcond

/// The BasicHandle that does the work of a @p Handle, which may be cuBLAS's.
template <class Handle>
using OwnHandle = decltype(detail::own_handle(std::declval<const Handle&>()));

/// A handle of Heddle's or of cuBLAS's.
template <class T>
concept AnyHandle = requires { typename OwnHandle<T>; };

/// A handle of Heddle's.
template <class T>
concept HeddleHandle = AnyHandle<T> && std::is_base_of_v<OwnHandle<T>, T>;

/// A `transa` or `transb` of cuBLAS's, plain or `fixed`.
template <class T>
concept CublasOpFlag = CublasOperation<typename EnumOf<T>::type>;

/// A `transa` or `transb` of either library's. If it is `fixed`, its value is one of the three.
template <class T>
concept OpFlag = (CublasOpFlag<T> || std::is_same_v<typename EnumOf<T>::type, blas::Op>) &&
                 (!FixedFlag<T> || static_cast<unsigned>(T::value) <= 2);

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
