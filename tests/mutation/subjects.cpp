// The descriptions that the mutants are tried on. They reach every switch that can do harm.

#define HEDDLE_EMULATED_ARCHITECTURES 700, 800, 900

#include <heddle/backends/ptx/mbarrier.hpp>
#include <support/progress.hpp>

#include <cstdio>
#include <cstdlib>

// What the mutated headers call.
namespace mutation {

/// The switch that is thrown, or -1.
const int chosen = [] {
  const char* number = std::getenv("HEDDLE_MUTANT");
  return number == nullptr ? -1 : static_cast<int>(std::strtol(number, nullptr, 10));
}();

/// Says, once for each test, that it reaches switch @p number. Only those tests try its mutant.
void report(int number) {
  static int reported[1024];
  const conformance::Progress& progress = conformance::progress();
  if (reported[number] == progress.passed + 1) return;
  reported[number] = progress.passed + 1;
  std::printf("REACHED %d %s\n", number, progress.test.letters);
}

/// Whether switch @p number is thrown.
bool is(int number) {
  if (chosen < 0) report(number);
  return number == chosen;
}

void wait_flipped(std::uint32_t barrier, int parity) {
  heddle::backends::ptx::mbarrier_wait(barrier, parity ^ 1);
}

}  // namespace mutation

#include <support/enroll.hpp>

namespace conformance::tables {

// clang-format off
constexpr Table mutated = Table{"mutated"}
  .on(Backend::sm80, Family::mma, {
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 16},
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 1, .unaligned = true, .long_k = true, .thorough = true},
    {.types = {f32, f32, f32}, .layouts = "crr", .formula = product, .precision = tf32, .tile = {32, 16}, .warps = {1, 1, 2}, .stages = 2, .split_k = 2, .serial = true},
  })
  .on(Backend::sm70, Family::mma, {
    {.formula = product, .tile = {64, 64}, .warps = {2, 2}, .stages = 1, .split_k = 1},
  })
  .on(Backend::sm70, Family::simt, {
    {.types = {f64, f64, f64}, .formula = product, .tile = chosen},
  })
  .on(Backend::sm90, Family::wgmma, {
    {.types = {bf16, bf16, bf16}, .tile = {128, 128}, .stages = 6, .split_k = 1, .cluster = {2, 1}, .thorough = true},
    {.types = {e4m3, e4m3, f32}, .formula = bias_relu, .tile = {128, 64}, .stages = 2, .split_k = 1, .thorough = true},
    {.formula = product, .tile = {64, 32}, .stages = 2, .split_k = 2, .serial = true, .unaligned = true},
    {.types = {f32, f32, f32}, .formula = product, .precision = tf32, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.types = {f32, f16, f32}, .formula = product, .precision = split_f16, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.formula = indexed, .tile = {64, 16}, .stages = 2, .split_k = 1},
    {.formula = banded, .tile = chosen, .thorough = true},
  });
// clang-format on

[[maybe_unused]] const bool enrolled = enroll<mutated, 1, 1, false>();

}  // namespace conformance::tables
