/// @file
/// Gathering and scattering without groups.
#pragma once

#include <layers/formulas/operands.hpp>

namespace layers::formulas {

/// A lookup in front of a linear layer.
struct Gathered {
  static constexpr const char* name = "gathered";
  static constexpr std::array operands{picked(x), w, token, alpha, c, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, token, alpha, c, y] = all;
    return std::tuple{y = alpha * matmul(x[token], w) + c};
  }
};

/// The inputs belong to the problem's rows, and not to those that are written.
struct Scattered {
  static constexpr const char* name = "scattered";
  static constexpr std::array operands{x, w, slot, c, picked(y), i};
  static auto assignments(const auto& all) {
    const auto& [x, w, slot, c, y, i] = all;
    return std::tuple{y[slot] = matmul(x, w) + c + i % 7};
  }
};

/// One index that gathers, scatters and is read, beside a reduction.
struct Permuted {
  static constexpr const char* name = "permuted";
  static constexpr std::array operands{picked(x), w, slot, picked(y), rows("total")};
  static auto assignments(const auto& all) {
    const auto& [x, w, slot, y, total] = all;
    const auto h = matmul(x[slot], w);
    return std::tuple{y[slot] = h, total = sum(where(slot < 0, 1, h))};
  }
};

/// One matrix that two indices gather from, which makes it two factors.
struct TwoIndices {
  static constexpr const char* name = "two_indices";
  static constexpr std::array operands{picked(x), w, token, slot, alpha, beta, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, token, slot, alpha, beta, y] = all;
    return std::tuple{y = alpha * matmul(x[token], w) + beta * matmul(x[slot], w)};
  }
};

}  // namespace layers::formulas
