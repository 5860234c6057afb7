/// @file
/// What a user may choose about a measurement.
#pragma once

#include <cstdint>

namespace heddle {

/// The random values that fill the operands. Power, and so speed, depends on them.
///
/// 8- and 32-bit integers get the same values times 127, unsigned ones their magnitudes, and packed
/// types random bits. An `int32_t` operand that is compared with `row` or `column` gets indices.
/// Scales bring their factor's values to about (-1, 1), and zeros that are not packed are near
/// the middle of its elements. With `integers`, scales are 1 or 2 and zeros are whole.
/// @ingroup benchmarking
enum class Data : std::uint8_t {
  uniform,   ///< Uniform in (-1, 1).
  positive,  ///< Uniform in (0, 1): nothing cancels, so a biased sum shows.
  normal,    ///< Gaussian, with mean 0 and deviation 1.
  integers,  ///< Whole numbers in [-2, 2], for integer types too.
};

/// The value of one of a description's `depth`s.
/// @ingroup benchmarking
struct DepthValue {
  const char* name = nullptr;  ///< The depth's name. A string literal lives long enough.
  std::int64_t value = 0;      ///< At least 1.
};

/// How to measure.
/// @ingroup benchmarking
struct BenchmarkOptions {
  Data data = Data::uniform;  ///< The operands' values.
  double seconds = 0.15;      ///< GPU time to spend on the timed runs of one problem.
  bool verify = true;         ///< Whether to check results before and after they are timed.
  bool host_time = false;     ///< Time what a call costs the CPU, in place of the GPU's work.
  DepthValue depths[2]{};     ///< One for each `depth` that is used: `{.depths = {{"rank", 16}}}`.
};

}  // namespace heddle
