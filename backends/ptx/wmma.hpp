/// @file
/// CUDA's portable warp matrix functions, whose fragments are opaque.
#pragma once

#include <heddle/core/convert.hpp>

#include <mma.h>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// WMMA's name for the element type @p T.
template <class T>
struct WmmaElement {
  using Type = T;    ///< In a fragment's type.
  using Memory = T;  ///< In a pointer.
};

/// @cond
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
template <Packed T>
struct WmmaElement<T> {
  using Type = std::conditional_t<
      std::is_same_v<T, b1>, nvcuda::wmma::experimental::precision::b1,
      std::conditional_t<std::is_same_v<T, s4>, nvcuda::wmma::experimental::precision::s4,
                         nvcuda::wmma::experimental::precision::u4>>;
  using Memory = void;
};
#endif
/// @endcond

/// The WMMA operations of shape @p M x @p N x @p K. All lanes of a warp call each together.
///
/// Addresses are in shared memory and aligned to 32 bytes. Strides count elements, and are
/// multiples of 16 bytes.
template <int M, int N, int K>
struct Wmma {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
  template <class T, bool Left, bool AlongK>
  struct Factor;
  template <class Sum>
  struct Accumulator;
#else
  /// A fragment of the left (@p Left) or right factor, stored contiguously in k if @p AlongK.
  template <class T, bool Left, bool AlongK>
  struct Factor {
    /// The registers.
    nvcuda::wmma::fragment<
        std::conditional_t<Left, nvcuda::wmma::matrix_a, nvcuda::wmma::matrix_b>, M, N, K,
        typename WmmaElement<T>::Type,
        std::conditional_t<Left == AlongK, nvcuda::wmma::row_major, nvcuda::wmma::col_major>>
        registers;

    /// Loads the fragment whose first element is at @p from.
    HEDDLE_DEVICE void load(const char* from, int stride) {
      nvcuda::wmma::load_matrix_sync(
          registers, reinterpret_cast<const typename WmmaElement<T>::Memory*>(from), stride);
    }
  };

  /// An accumulator fragment of @p Sum values. Value-initialised, it is zero.
  template <class Sum>
  struct Accumulator {
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, M, N, K, Sum> registers;  ///< The registers.

    /// Adds @p a * @p b.
    template <class A, class B>
    HEDDLE_DEVICE void add_product(const A& a, const B& b) {
      nvcuda::wmma::mma_sync(registers, a.registers, b.registers, registers);
    }

    /// Adds the count of set bits in @p a XOR @p b (@p Xor) or @p a AND @p b.
    template <bool Xor, class A, class B>
    HEDDLE_DEVICE void add_popcount(const A& a, const B& b) {
      // AND's enumerator is declared only from sm_80 on, so the operation goes by its value.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
      nvcuda::wmma::bmma_sync(registers, a.registers, b.registers, registers,
                              static_cast<nvcuda::wmma::experimental::bmmaBitOp>(Xor ? 1 : 2));
#endif
    }

    /// Stores the fragment by rows, its first element at @p to.
    HEDDLE_DEVICE void store(char* to, int stride) const {
      nvcuda::wmma::store_matrix_sync(reinterpret_cast<Sum*>(to), registers, stride,
                                      nvcuda::wmma::mem_row_major);
    }
  };
#endif
};

/// @}

}  // namespace heddle::backends::ptx
