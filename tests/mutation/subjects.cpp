// The descriptions that the mutants are tried on. They reach every switch that can do harm.

#include <cstdlib>
#include <string_view>

namespace mutation {

/// Whether this process is the mutant of this @p name. The mutated headers call it.
inline bool is(std::string_view name) {
  static const char* const chosen = std::getenv("HEDDLE_MUTANT");
  return chosen != nullptr && name == chosen;
}

}  // namespace mutation

#include <support/enroll.hpp>

namespace conformance::tables {

// clang-format off
constexpr Table mutated = Table{"mutated"}
  .on(Backend::sm80, Family::mma, {
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 16},
    {.formula = product, .tile = {32, 32}, .warps = {2, 2}, .stages = 3, .split_k = 1, .unaligned = true, .thorough = true},
    {.types = {f32, f32, f32}, .layouts = "crr", .formula = product, .precision = tf32, .tile = {32, 16}, .warps = {1, 1, 2}, .stages = 2, .split_k = 2, .serial = true},
  })
  .on(Backend::sm70, Family::mma, {
    {.formula = product, .tile = {64, 64}, .warps = {2, 2}, .stages = 1, .split_k = 1},
  });
// clang-format on

[[maybe_unused]] const bool enrolled = enroll<mutated, 1, 1, false>();

}  // namespace conformance::tables
