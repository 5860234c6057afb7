/// @file
/// A description as plain data. describe.hpp spells it in Heddle's language, and the oracle reads
/// the same data without any help from the library.
#pragma once

#include <support/numbers.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace conformance {

/// The operands that a formula may use. `scale` has a value per row, and `bias` one per column.
enum class Role { a, b, c, gate, d, scale, bias, alpha, beta };

inline constexpr std::array all_roles{Role::a,     Role::b,    Role::c,     Role::gate, Role::d,
                                      Role::scale, Role::bias, Role::alpha, Role::beta};

constexpr bool is_matrix(Role role) { return role <= Role::d; }
constexpr bool is_scalar(Role role) { return role >= Role::alpha; }

/// One @p T for each operand.
template <class T>
struct PerRole {
  T items[all_roles.size()]{};

  __host__ __device__ T& operator[](Role role) { return items[static_cast<int>(role)]; }
  __host__ __device__ const T& operator[](Role role) const { return items[static_cast<int>(role)]; }
};

/// What is assigned to `d`, where `ab` is the product.
enum class Formula {
  linear,        ///< alpha * ab + beta * c
  product,       ///< ab
  bias_relu,     ///< relu(ab + bias)
  gated,         ///< silu(ab * scale + bias) * gate + c
  curves,        ///< gelu(x) * scale + sigmoid(x) * bias + tanh(x) * c, for x = ab / 8
  arithmetic,    ///< (ab - c) / 4 * ab + 0.5 - 3 * ab
  clamped,       ///< clamp(ab * alpha + bias, -7, 100)
  indexed,       ///< ab + 3 * row - column
  banded,        ///< A functor of ab, row and column
  chains,        ///< scale * alpha * (ab + gate) + c * beta * bias + bias
  tenth,         ///< (ab + row) * 0.1
  banded_twice,  ///< alpha * h + h, for the h of `banded`
};

enum class Product { plain, conj_a, conj_b, conj_both, xor_popcount };
enum class Backend { any, host, sm70, sm75, sm80, sm90 };
enum class Family { any, simt, wmma, mma, wgmma };
enum class Precision { full, tf32, split_f16, split_tf32 };

/// The oldest architecture that runs @p backend, such as 750.
constexpr int first_to_run(Backend backend) {
  constexpr int architectures[] = {700, 700, 700, 750, 800, 900};
  return architectures[static_cast<int>(backend)];
}

/// The numbers of a clause, which is left out if `m` is not positive.
struct Extents {
  int m = 0, n = 0, k = 0;
};

/// As a tile: no `tile` clause, so that the library picks one for each problem.
inline constexpr Extents chosen{-1};

/// The element types of the factors and the output. Of unlike factors, `a` holds the wider kind,
/// unless the other is f16 or bf16.
struct Types {
  Type a, b, d;

  /// The type to which a narrow factor is widened and a scaled one is rounded, if there is one.
  [[nodiscard]] constexpr Type wide() const {
    const auto takes = [](Type half, Type other) {
      return (half == Type::f16 || half == Type::bf16) && (other == half || bits(other) <= 8);
    };
    return takes(a, b) ? a : (takes(b, a) ? b : Type::none);
  }
};

/// What makes a factor's matrix `(matrix - zero) * scale`. Only the suite of layers has these.
struct Scaling {
  Type type = Type::none;     ///< Of the scales, if there are any.
  int rows = 0, columns = 0;  ///< Of a block of the matrix.
  /// Of the scales and then of the zeros, which are like the scales if left out.
  const char* layouts = "c";
  Type zeros = Type::none;          ///< Their type, if each block has one.
  std::optional<double> literal{};  ///< The zero of all blocks. A whole one is written as an `int`.

  constexpr explicit operator bool() const { return type != Type::none; }
};

/// One description. By default it has a small tile and `aligned<16>`, so it compiles one kernel.
struct Spec {
  Types types{Type::f16, Type::f16, Type::f32};
  /// Of a, b, d and then c, which is like d if left out: `r` for row_major, `c` for col_major, and
  /// capitals for their interleaved forms.
  const char* layouts = "rcr";
  Scaling left{}, right{};
  Formula formula = Formula::linear;
  Product product = Product::plain;
  Type addend = Type::none;  ///< Of c and gate, if not d's.
  Type side = Type::none;    ///< Of scalars and vectors, if not the default accumulator's.
  Type sum = Type::none;     ///< For `accumulate`.
  Precision precision = Precision::full;
  Backend backend = Backend::any;
  Family family = Family::any;
  Extents wmma_shape{};
  Extents tile{};
  Extents warps{};
  int stages = 0;
  int split_k = 0;
  bool serial = false;  ///< Whether `split_k` stands for `split_k_serial`.
  int raster = 0;
  Extents cluster{};
  bool unaligned = false;  ///< Whether `aligned<16>` is left out.
  bool invariant = false;
  bool long_k = false;    ///< Whether it takes the checks of a very long k on the emulator too.
  bool thorough = false;  ///< Whether it also takes the slow checks of the run-time contract.
  unsigned sweep = 0;     ///< If not 0, the seed from which its schedule is drawn.
  bool wide = false;      ///< Whether it is built only with HEDDLE_WIDE_TESTS.

  [[nodiscard]] constexpr bool uses(Role role) const {
    using enum Formula;
    const auto one_of = [this](auto... formulas) { return ((formula == formulas) || ...); };
    // clang-format off
    switch (role) {
      case Role::c:     return one_of(linear, gated, curves, arithmetic, chains);
      case Role::gate:  return one_of(gated, chains);
      case Role::scale: return one_of(gated, curves, chains);
      case Role::bias:  return one_of(bias_relu, gated, curves, clamped, chains);
      case Role::alpha: return one_of(linear, clamped, chains, banded_twice);
      case Role::beta:  return one_of(linear, chains);
      default:          return true;
    }
    // clang-format on
  }

  [[nodiscard]] constexpr Type type_of(Role role) const {
    if (role == Role::a) return types.a;
    if (role == Role::b) return types.b;
    if (role == Role::d) return types.d;
    if (is_matrix(role)) return addend == Type::none ? types.d : addend;
    if (side != Type::none) return side;
    if (is_integer(types.a) && !is_quantised()) return Type::s32;
    return bits(types.a) > 32 ? types.a : Type::f32;
  }

  /// Whether a factor has scales, or is widened.
  [[nodiscard]] constexpr bool is_quantised() const {
    return left || right || (types.wide() != Type::none && types.a != types.b);
  }

  /// That of the factors that play @p role.
  [[nodiscard]] constexpr Scaling scaling_of(Role role) const {
    return role == Role::a ? left : (role == Role::b ? right : Scaling{});
  }

  [[nodiscard]] constexpr char layout_of(Role role) const {
    if (role == Role::a || role == Role::b) return layouts[role == Role::a ? 0 : 1];
    if (role == Role::c && layouts[3] != '\0') return layouts[3];
    return is_matrix(role) ? layouts[2] : (role == Role::scale ? 'c' : 'r');
  }

  /// The N of the interleaved layouts.
  [[nodiscard]] constexpr int interleave() const { return bits(types.a) == 4 ? 64 : 32; }

  /// How many of the narrower factor's elements fill @p bytes.
  [[nodiscard]] constexpr int elements_in(int bytes) const {
    return 8 * bytes / std::min(bits(types.a), bits(types.b));
  }

  /// The tile that it pins. If it pins none, a size that the checks can build their shapes from.
  [[nodiscard]] constexpr Extents block() const {
    const bool wgmma = backend == Backend::sm90 && bits(types.a) <= 32;
    const int side_length = wgmma ? 128 : 64;
    const int depth =
        wgmma && precision == Precision::split_f16 ? 64 : elements_in(wgmma ? 128 : 64);
    return {tile.m > 0 ? tile.m : side_length, tile.n > 0 ? tile.n : side_length,
            tile.k > 0 ? tile.k : std::max(16, depth)};
  }

  /// Whether a call without a workspace is refused.
  [[nodiscard]] constexpr bool needs_workspace() const {
    return split_k > 1 ||
           (family == Family::wgmma && (precision >= Precision::split_f16 || is_quantised()));
  }

  [[nodiscard]] constexpr bool pins_tile() const { return tile.m != chosen.m; }
};

/// The name under which the tests of @p spec are listed, such as `f16_f16_f32_rcr_t64x64x32`.
std::string name_of(const Spec& spec);

/// The name of an operand.
const char* name_of(Role role);

}  // namespace conformance
