// The descriptions that the suite of layers tries the mutants on. They reach the switches that
// those of subjects.cpp cannot: in reductions, groups, gathering, scattering, `partner`,
// and narrow and scaled factors.
//
// Each description costs seconds to compile, so these formulas pack more into one than the suite's.

#define HEDDLE_EMULATED_ARCHITECTURES 700, 800, 900

#include "switches.hpp"

#include <layers/enroll.hpp>

namespace layers::formulas {
namespace {

/// Reductions on each axis. Two share one, and so take turns in the shared memory of the last pass.
struct Folded {
  static constexpr const char* name = "folded";
  static constexpr std::array operands{
      x, w, y, as(Type::s32, rows("best")), columns("dbias"), single("total"), single("highest")};
  static auto assignments(const auto& all) {
    const auto& [x, w, y, best, dbias, total, highest] = all;
    const auto xw = matmul(x, w);
    return std::tuple{y = xw, best = argmax(xw), dbias = sum(xw), total += sum(xw),
                      highest = max(xw)};
  }
};

/// Reductions of groups. The last reads the old values of the matrix.
struct FoldedGroups {
  static constexpr const char* name = "folded_groups";
  static constexpr std::array operands{x, w, Experts::ends, y, rows("peak"), columns("dbias")};
  static auto assignments(const auto& all) {
    const auto& [x, w, ends, y, peak, dbias] = all;
    const auto xw = matmul(x, w, ends);
    return std::tuple{y = xw, peak = max(xw), dbias = sum(xw + y)};
  }
};

/// Gathered and scattered rows of groups, a partner in another lane, and a matrix to read.
struct Rerouted {
  static constexpr const char* name = "rerouted";
  static constexpr std::array operands{picked(x), w, Experts::ends, token, slot, c, picked(y)};
  static auto assignments(const auto& all) {
    const auto& [x, w, ends, token, slot, c, y] = all;
    return std::tuple{y[slot] = partner<2>(matmul(x[token], w, ends)) + c};
  }
};

// clang-format off
constexpr Spec ampere{.backend = Backend::sm80, .family = Family::mma, .tile = {32, 32}, .warps = {2, 2}, .stages = 2, .split_k = 1};
// Two warpgroups reduce each tile in their registers. It takes two warps to collect 64 columns.
constexpr Spec in_registers{.backend = Backend::sm90, .family = Family::wgmma, .tile = {128, 64}, .stages = 2, .split_k = 1};
// One warpgroup has each tile. Slices that are added in turn go through a staging tile.
constexpr Spec staged{.backend = Backend::sm90, .family = Family::wgmma, .tile = {64, 16}, .stages = 2, .split_k = 2, .serial = true};
constexpr Spec gathering{.backend = Backend::sm90, .family = Family::wgmma, .tile = {64, 32}, .stages = 2, .split_k = 1};
// Scales by rows and by columns, on weights that are widened and on sums.
constexpr Scaling strips{Type::f32, 1, 128}, posts{Type::f32, 128, 1};
constexpr Spec volta_widening{.types = {Type::f16, Type::u4, Type::f32}, .right = posts, .backend = Backend::sm70, .family = Family::mma, .tile = {32, 32, 64}, .warps = {1, 1}, .stages = 1, .split_k = 1};
constexpr Spec ampere_scaling{.types = {Type::u4, Type::s8, Type::f32}, .left = strips, .right = posts, .backend = Backend::sm80, .family = Family::mma, .tile = {32, 32, 64}, .warps = {2, 2}, .stages = 2, .split_k = 1};
constexpr Spec hopper_widening{.types = {Type::u4, Type::f16, Type::f32}, .left = {Type::f16, 1, 128}, .backend = Backend::sm90, .family = Family::wgmma, .tile = {128, 16, 64}, .stages = 2, .split_k = 1};
constexpr Spec hopper_scaling{.types = {Type::e4m3, Type::e4m3, Type::f32}, .left = strips, .right = posts, .backend = Backend::sm90, .family = Family::wgmma, .tile = {128, 32, 128}, .stages = 2, .split_k = 1};
// clang-format on

/// Adds the formula @p F, with the types and the clauses of @p S, to the suite.
template <class F, const Spec& S>
bool add() {
  using L = LayerOf<F, S>;
  subjects().push_back({"mutated", L::formula(), S, Ways{}, true, L::run, L::explain,
                        L::exact_workspace, L::ample_workspace});
  return true;
}

[[maybe_unused]] const bool enrolled =
    add<FoldedGroups, ampere>() && add<Folded, in_registers>() && add<Folded, staged>() &&
    add<Rerouted, gathering>() && add<Product, volta_widening>() &&
    add<Product, ampere_scaling>() && add<Product, hopper_widening>() &&
    add<Product, hopper_scaling>();

}  // namespace
}  // namespace layers::formulas
