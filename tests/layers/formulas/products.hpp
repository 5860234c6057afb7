/// @file
/// Two products, in each way that they can be related.
#pragma once

#include <layers/formulas/operands.hpp>

namespace layers::formulas {

/// SwiGLU, whose products share the left factor.
struct Gated {
  static constexpr const char* name = "gated";
  static constexpr std::array operands{x, w, v, y};
  static auto assignments(const auto& all) {
    const auto& [x, gate, up, y] = all;
    return std::tuple{y = silu(matmul(x, gate)) * matmul(x, up)};
  }
};

/// The same in training, with scales that can silence either product.
struct GatedSaved {
  static constexpr const char* name = "gated_saved";
  static constexpr std::array operands{x, w, v, bias, alpha, beta, y, saved, single("largest")};
  static auto assignments(const auto& all) {
    const auto& [x, gate, up, bias, alpha, beta, y, saved, largest] = all;
    const auto g = alpha * matmul(x, gate) + bias;
    const auto h = matmul(x, up) * beta;
    return std::tuple{y = maximum(g, 0) - h, saved = g, largest = max(abs(h))};
  }
};

/// Products that share the right factor.
struct SharedRight {
  static constexpr const char* name = "shared_right";
  static constexpr std::array operands{x, u, w, alpha, beta, y, as(Type::s32, rows("best"))};
  static auto assignments(const auto& all) {
    const auto& [x, u, w, alpha, beta, y, best] = all;
    const auto h = alpha * matmul(x, w) - abs(beta * matmul(u, w));
    return std::tuple{y = h, best = argmax(h)};
  }
};

/// Products that share a factor, but whose others differ in layout.
struct Unlike {
  static constexpr const char* name = "unlike";
  static constexpr std::array operands{x, w, turned(v), y};
  static auto assignments(const auto& all) {
    const auto& [x, w, v, y] = all;
    return std::tuple{y = matmul(x, w) * partner(matmul(x, v))};
  }
};

/// LoRA, whose products are only added.
struct Added {
  static constexpr const char* name = "added";
  static constexpr std::array operands{x, w, u, v, rank, bias, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, u, v, rank, bias, y] = all;
    return std::tuple{y = matmul(x, w) + matmul(u, v, rank) + bias};
  }
};

/// Products that are only added, but have a depth each, other layouts, and a reduction.
struct AddedUnlike {
  static constexpr const char* name = "added_unlike";
  static constexpr std::array operands{x,     w,     turned(u), turned(v),       rank,
                                       reach, alpha, y,         columns("total")};
  static auto assignments(const auto& all) {
    const auto& [x, w, u, v, rank, reach, alpha, y, total] = all;
    const auto h = alpha * (matmul(u, v, rank) + matmul(x, w, reach));
    return std::tuple{y = h, total = sum(h)};
  }
};

/// Products that share a factor and are only added.
struct AddedShared {
  static constexpr const char* name = "added_shared";
  static constexpr std::array operands{x, w, v, c, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, v, c, y] = all;
    return std::tuple{y = matmul(x, w) + c + matmul(x, v)};
  }
};

/// Products that are added in one place, but not in the other.
struct AddedAndApart {
  static constexpr const char* name = "added_and_apart";
  static constexpr std::array operands{x, w, u, v, y, saved};
  static auto assignments(const auto& all) {
    const auto& [x, w, u, v, y, saved] = all;
    return std::tuple{y = matmul(x, w) + matmul(u, v), saved = matmul(u, v)};
  }
};

/// Unrelated products, each with a scale that can silence it.
struct Scaled {
  static constexpr const char* name = "scaled";
  static constexpr std::array operands{x, w, u, v, rank, alpha, beta, c, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, u, v, rank, alpha, beta, c, y] = all;
    return std::tuple{y = beta * matmul(x, w) + alpha * matmul(u, v, rank) + c};
  }
};

/// One product, which names a depth and so leaves k unused.
struct OwnDepth {
  static constexpr const char* name = "own_depth";
  static constexpr std::array operands{u, v, rank, y};
  static auto assignments(const auto& all) {
    const auto& [u, v, rank, y] = all;
    return std::tuple{y = matmul(u, v, rank)};
  }
};

}  // namespace layers::formulas
