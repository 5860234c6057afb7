/// @file
/// Spells a Spec in Heddle's language.
#pragma once

#include <heddle/heddle.hpp>
#include <support/formulas.hpp>
#include <support/ledger.hpp>

#include <cuda/std/complex>

#include <tuple>

namespace conformance {

namespace hd = heddle;

/// The alternative among @p Ts that the enumerator @p Which stands for.
template <auto Which, class... Ts>
using Pick = std::tuple_element_t<static_cast<std::size_t>(Which), std::tuple<Ts...>>;

template <Type T>
using ElementOf = Pick<T, float, hd::f16, hd::bf16, hd::e4m3, hd::e5m2, hd::e2m1, hd::e8m0, float,
                       double, cuda::std::complex<float>, cuda::std::complex<double>, std::int8_t,
                       std::uint8_t, std::int32_t, hd::s4, hd::u4, hd::b1>;

template <char Letter, int N>
using LayoutOf = Pick<std::string_view("rcRC").find(Letter), hd::row_major, hd::col_major,
                      hd::row_interleaved<N>, hd::col_interleaved<N>>;

/// The user's function of Formula::banded. It has state, and insists on 64-bit indices.
struct Band {
  int width;
  Ledger ledger;

  template <class T, class Row, class Column>
  __host__ __device__ T operator()(T x, Row row, Column column) const {
    static_assert(std::is_same_v<Row, std::int64_t> && std::is_same_v<Column, std::int64_t>);
    ledger.record(row, column, static_cast<float>(x));
    return row - column > width ? T(-1) : x;
  }
};

/// The operand of @p S that plays @p R.
template <const Spec& S, Role R>
constexpr auto operand() {
  using T = ElementOf<S.type_of(R)>;
  using L = LayoutOf<S.layout_of(R), S.interleave()>;
  // clang-format off
  if constexpr (R == Role::a)          return hd::matrix<"a", T, L>;
  else if constexpr (R == Role::b)     return hd::matrix<"b", T, L>;
  else if constexpr (R == Role::c)     return hd::matrix<"c", T, L>;
  else if constexpr (R == Role::gate)  return hd::matrix<"gate", T, L>;
  else if constexpr (R == Role::d)     return hd::matrix<"d", T, L>;
  else if constexpr (R == Role::scale) return hd::per_row<"scale", T>;
  else if constexpr (R == Role::bias)  return hd::per_column<"bias", T>;
  else if constexpr (R == Role::alpha) return hd::scalar<"alpha", T>;
  else                                 return hd::scalar<"beta", T>;
  // clang-format on
}

template <Product P>
constexpr auto multiplied(auto a, auto b) {
  // clang-format off
  if constexpr (P == Product::plain)          return hd::matmul(a, b);
  else if constexpr (P == Product::conj_a)    return hd::matmul(hd::conj(a), b);
  else if constexpr (P == Product::conj_b)    return hd::matmul(a, hd::conj(b));
  else if constexpr (P == Product::conj_both) return hd::matmul(hd::conj(a), hd::conj(b));
  else                                        return hd::xor_popcount(a, b);
  // clang-format on
}

template <Formula F>
constexpr auto expression(auto ab, [[maybe_unused]] auto c, [[maybe_unused]] auto gate,
                          [[maybe_unused]] auto scale, [[maybe_unused]] auto bias,
                          [[maybe_unused]] auto alpha, [[maybe_unused]] auto beta,
                          [[maybe_unused]] Ledger ledger) {
  if constexpr (F == Formula::linear) {
    return alpha * ab + beta * c;
  } else if constexpr (F == Formula::bias_relu) {
    return hd::relu(ab + bias);
  } else if constexpr (F == Formula::gated) {
    return hd::silu(ab * scale + bias) * gate + c;
  } else if constexpr (F == Formula::curves) {
    return hd::gelu(ab / 8) * scale + hd::sigmoid(ab / 8) * bias + hd::tanh(ab / 8) * c;
  } else if constexpr (F == Formula::arithmetic) {
    return (ab - c) / 4 * ab + 0.5 - 3 * ab;
  } else if constexpr (F == Formula::clamped) {
    return hd::clamp(ab * alpha + bias, -7, 100);
  } else if constexpr (F == Formula::indexed) {
    return ab + 3 * hd::row - hd::column;
  } else if constexpr (F == Formula::banded) {
    return hd::map(Band{band_width, ledger}, ab, hd::row, hd::column);
  } else if constexpr (F == Formula::banded_twice) {
    const auto h = hd::map(Band{band_width, ledger}, ab, hd::row, hd::column);
    return alpha * h + h;
  } else if constexpr (F == Formula::chains) {
    return scale * alpha * (ab + gate) + c * beta * bias + bias;
  } else if constexpr (F == Formula::tenth) {
    return (ab + hd::row) * 0.1;
  } else {
    return ab;
  }
}

/// A clause that is there only if @p Wanted.
template <bool Wanted, class Clause>
struct Optional {
  Clause clause;
};

template <bool Wanted, class Clause>
constexpr Optional<Wanted, Clause> when(Clause clause) {
  return {clause};
}

constexpr auto joined(auto g) { return g; }

template <bool Wanted, class Clause>
constexpr auto joined(auto g, [[maybe_unused]] Optional<Wanted, Clause> next, auto... rest) {
  if constexpr (Wanted) {
    return joined(g | next.clause, rest...);
  } else {
    return joined(g, rest...);
  }
}

/// The clause among @p clauses that the enumerator @p Which stands for; its first means none.
template <auto Which>
constexpr auto one_of(auto... clauses) {
  constexpr auto index = static_cast<std::size_t>(Which);
  return when<index != 0>(std::get<index>(std::tuple(0, clauses...)));
}

/// The description @p g with the clauses of @p S.
template <const Spec& S>
constexpr auto with_clauses(auto g) {
  constexpr Extents tile = S.block();
  return joined(
      g, one_of<S.backend>(hd::host, hd::sm70, hd::sm75, hd::sm80, hd::sm90),
      one_of<S.family>(hd::simt, hd::wmma, hd::mma, hd::wgmma),
      one_of<S.precision>(hd::tf32, hd::split_f16, hd::split_tf32),
      when<S.sum != Type::none>(hd::accumulate<ElementOf<S.sum>>),
      when<S.wmma_shape.m != 0>(hd::wmma_shape<S.wmma_shape.m, S.wmma_shape.n, S.wmma_shape.k>),
      when<S.pins_tile()>(hd::tile<tile.m, tile.n, tile.k>),
      when<S.warps.m != 0>(hd::warps<S.warps.m, S.warps.n, std::max(S.warps.k, 1)>),
      when<S.stages != 0>(hd::stages<S.stages>),
      when < S.split_k != 0 && !S.serial > (hd::split_k<S.split_k>),
      when < S.split_k != 0 && S.serial > (hd::split_k_serial<S.split_k>),
      when<S.raster != 0>(hd::raster<S.raster>),
      when<S.cluster.m != 0>(hd::cluster<S.cluster.m, S.cluster.n>),
      when<S.invariant>(hd::invariant), when<!S.unaligned>(hd::aligned<16>));
}

template <const Spec& S>
constexpr auto describe(Ledger ledger = {}) {
  constexpr auto ab = multiplied<S.product>(operand<S, Role::a>(), operand<S, Role::b>());
  constexpr auto d = operand<S, Role::d>();
  return with_clauses<S>(hd::gemm(
      d = expression<S.formula>(ab, operand<S, Role::c>(), operand<S, Role::gate>(),
                                operand<S, Role::scale>(), operand<S, Role::bias>(),
                                operand<S, Role::alpha>(), operand<S, Role::beta>(), ledger)));
}

}  // namespace conformance
