/// @file
/// The numbers that shape a kernel, and their defaults.
#pragma once

#include <heddle/core/elements.hpp>

namespace heddle::backends {

/// The families of instructions.
enum class Family : std::uint8_t {
  any,   ///< Whichever is fastest.
  simt,  ///< Each thread's own arithmetic.
  wmma,  ///< CUDA's portable warp matrix functions.
  mma,   ///< `mma.sync`, a warp's instruction.
  wgmma  ///< Hopper's asynchronous instruction of four warps.
};

/// A number for each of m, n and k.
struct Shape {
  int m = 0;  ///< Along the output's columns.
  int n = 0;  ///< Along its rows.
  int k = 0;  ///< Along the sum.

  /// The product of the three.
  [[nodiscard]] constexpr int count() const { return m * n * k; }
  /// The same with m and n exchanged, if @p exchange is set.
  [[nodiscard]] constexpr Shape transposed(bool exchange) const {
    return exchange ? Shape{n, m, k} : *this;
  }
  /// Whether all are the same.
  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

/// A Shape as a type.
template <int M, int N, int K>
struct Dims {
  static constexpr int m = M;  ///< Along the output's columns.
  static constexpr int n = N;  ///< Along its rows.
  static constexpr int k = K;  ///< Along the sum.
};

/// The Shape of @p T: Dims, or an Mma policy.
template <class T>
inline constexpr Shape shape_of{T::m, T::n, T::k};

/// What `tile`, `warps` and `stages` say. Zeros are still to be chosen.
struct Geometry {
  Shape tile;      ///< A block's tile.
  Shape warps;     ///< The warps that share it.
  int stages = 0;  ///< Tiles in shared memory.
};

/// The multiply-adds into a @p Sum that the ordinary cores of an H100's SM do in a clock.
template <class Sum>
inline constexpr int simt_rate = 4096 / most(bits_of<Sum>, 32) / (Complex<Sum> ? 2 : 1);

/// The registers of a thread's accumulators, when @p warps share @p tile.
template <class Mma>
constexpr int sum_registers(Shape tile, Shape warps) {
  return tile.m / (warps.m * Mma::m) * (tile.n / (warps.n * Mma::n)) * Mma::sum_registers;
}

/// The registers of the fragments that a thread reads for one step along k.
template <class Mma>
constexpr int fragment_registers(Shape tile, Shape warps) {
  return tile.m / (warps.m * Mma::m) * Mma::ReaderA::registers +
         tile.n / (warps.n * Mma::n) * Mma::ReaderB::registers;
}

/// The most registers that a thread's sums take by default. An Mma may ask for fewer.
template <class Mma>
inline constexpr int most_sums = 128;
/// The number that such an Mma asks for.
template <class Mma>
  requires(Mma::most_sums > 0)
inline constexpr int most_sums<Mma> = Mma::most_sums;

/// The warps that read the least shared memory for @p tile, and still fit their registers.
/// @param held    the bytes of a stage that pass through registers
/// @param planes  the accumulators
/// @param reach   what each warp's columns must be a multiple of
template <class Mma>
constexpr Shape default_warps(Shape tile, int held, int planes, int reach) {
  Shape best{1, 1, 1};
  Index lowest = INT64_MAX;
  for (int m = 1; m <= 16; ++m) {
    for (int n = 1; m * n <= 16; ++n) {
      if (tile.m % (m * Mma::m) != 0 || tile.n % (n * Mma::n) != 0 || tile.n % (n * reach) != 0)
        continue;
      const Shape warps{m, n, 1};
      const int fragments = backends::fragment_registers<Mma>(tile, warps);
      const int sums = planes * backends::sum_registers<Mma>(tile, warps);
      const int needed = sums + 2 * fragments + least(held / (128 * m * n), 48);
      // Addresses take about 32 registers. An SM's four quarters each want a warp.
      const int spilled =
          most(needed + 32 - least(2048 / (m * n), 256), 0) + most(sums - most_sums<Mma>, 0);
      const Index cost = Index{spilled * 4 + (4 - m * n % 4) % 4} * 4096 + fragments * m * n;
      if (cost < lowest) {
        lowest = cost;
        best = warps;
      }
    }
  }
  return best;
}

}  // namespace heddle::backends
