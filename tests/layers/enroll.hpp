/// @file
/// Compiles a share of a table's layers into subjects: each formula once with the library's
/// operands, and once with the reference's.
#pragma once

#include <layers/formulas/quantised.hpp>
#include <layers/table.hpp>
#include <support/bind.hpp>

#include <climits>

namespace layers {

namespace hd = heddle;

/// The name of operand number @p I of the formula @p F, as a string literal would be.
template <class F, std::size_t I, class = std::make_index_sequence<F::operands[I].name.size()>>
struct Spelling;

template <class F, std::size_t I, std::size_t... Letters>
struct Spelling<F, I, std::index_sequence<Letters...>> {
  static constexpr char text[sizeof...(Letters) + 1] = {F::operands[I].name[Letters]...};
};

/// The formula @p F with the types and the clauses of @p S.
template <class F, const Spec& S, class = std::make_index_sequence<F::operands.size()>>
struct Layer;

template <class F, const Spec& S, std::size_t... Is>
struct Layer<F, S, std::index_sequence<Is...>> {
  template <std::size_t I>
  static constexpr auto operand([[maybe_unused]] conformance::Ledger ledger = {}) {
    constexpr Operand declared = F::operands[I];
    using T = conformance::ElementOf<declared.type_in(S)>;
    using L = conformance::LayoutOf<declared.layout_in(S), S.interleave()>;
    using Name = Spelling<F, I>;
    // clang-format off
    if constexpr (declared.is_per_block())                return hd::per_block<Name::text, T, declared.block.m, declared.block.n, L>;
    else if constexpr (declared.kind == Kind::matrix)     return hd::matrix<Name::text, T, L>;
    else if constexpr (declared.kind == Kind::per_row)    return hd::per_row<Name::text, T>;
    else if constexpr (declared.kind == Kind::per_column) return hd::per_column<Name::text, T>;
    else if constexpr (declared.kind == Kind::scalar)     return hd::scalar<Name::text, T>;
    else if constexpr (declared.kind == Kind::row_groups) return hd::row_groups<Name::text>;
    else if constexpr (declared.is_ends())                return hd::depth_groups<Name::text>;
    else if constexpr (declared.kind == Kind::depth)      return hd::depth<Name::text>;
    else if constexpr (declared.kind == Kind::row)        return hd::row;
    else if constexpr (declared.kind == Kind::column)     return hd::column;
    else                                                  return conformance::Band{conformance::band_width, ledger};
    // clang-format on
  }

  static auto description(conformance::Ledger ledger = {}) {
    const auto gemm = [](auto... assignments) { return hd::gemm(assignments...); };
    return conformance::with_clauses<S>(
        std::apply(gemm, F::assignments(std::tuple{operand<Is>(ledger)...})));
  }

  /// Operand number @p I, bound in the way that @p argument asks for.
  template <std::size_t I>
  static auto bind(const Argument& argument) {
    constexpr Operand declared = F::operands[I];
    if constexpr (declared.kind == Kind::depth) {
      return operand<I>()(argument.ld);
    } else if constexpr (declared.is_ends()) {
      return operand<I>()(static_cast<const std::int32_t*>(argument.data));
    } else if constexpr (declared.picked) {
      const auto counted = [&argument](auto... first) {
        return argument.rows ? operand<I>()(first..., hd::rows(*argument.rows))
                             : operand<I>()(first...);
      };
      return conformance::bind<true, false, declared.type_in(S), true>(counted, argument);
    } else {
      return conformance::bind<declared.kind == Kind::matrix, declared.setting, declared.type_in(S),
                               !declared.setting>(operand<I>(), argument);
    }
  }

  /// What @p function makes of the description and the arguments of @p call.
  template <std::size_t... Bound>
  static auto invoke(auto function, const Call& call, std::index_sequence<Bound...> /*operands*/) {
    return function(description(call.ledger), call.problem, bind<Bound>(call.operands[Bound])...,
                    hd::workspace(call.workspace, call.workspace_bytes), hd::stream(call.stream),
                    hd::max_sms(call.max_sms != 0 ? call.max_sms : INT_MAX));
  }

  /// The operands that are bound, which a formula lists first.
  using Arguments = std::make_index_sequence<(0 + ... + (F::operands[Is].kind <= Kind::depth))>;

  static hd::Status run(const Call& call) {
    return invoke([](const auto&... all) { return hd::run(all...); }, call, Arguments{});
  }
  static std::string explain(const Call& call) {
    return invoke([](const auto&... all) { return hd::explain(all...); }, call, Arguments{});
  }
  static std::size_t exact_workspace(const Call& call) {
    return invoke([](const auto&... all) { return hd::workspace_bytes(all...); }, call,
                  Arguments{});
  }
  static std::size_t ample_workspace(const hd::Problem& problem) {
    return hd::workspace_bytes(description(), problem);
  }

  static Formula formula() {
    const auto list = [](const auto&... assignments) { return std::vector{assignments...}; };
    const std::tuple terms{reference::Term(reference::Word::operand, {}, Is)...};
    return {
        F::name, {F::operands.begin(), F::operands.end()}, std::apply(list, F::assignments(terms))};
  }
};

/// The same, with the scales and the zeros of @p S too.
template <class F, const Spec& S>
struct LayerOf : Layer<std::conditional_t<S.is_quantised(), formulas::Quantised<F, S>, F>, S> {};

/// The Spec of row number @p Number of @p T, or a candidate for it if it is a sweep.
template <const Table& T, int Number, unsigned Attempt>
inline constexpr Spec spec_of = conformance::drawn(T.rows[Number].spec, Attempt);

template <const Table& T, int Number, unsigned Attempt = 0>
Subject subject() {
  constexpr Spec spec = spec_of<T, Number, Attempt>;
  using L = LayerOf<boost::mp11::mp_at_c<formulas::All, T.rows[Number].formula>,
                    spec_of<T, Number, Attempt>>;
  Subject result{T.name, L::formula(), spec, T.rows[Number].reaches};
  if constexpr (!conformance::is_built(spec.backend)) {
    result.built = false;
  } else if constexpr (hd::supported_v<decltype(L::description())>) {
    result.run = L::run;
    result.explain = L::explain;
    result.exact_workspace = L::exact_workspace;
    result.ample_workspace = L::ample_workspace;
  } else if constexpr (spec.sweep != 0 && Attempt < 50) {
    return subject<T, Number, Attempt + 1>();
  }
  return result;
}

/// Adds every @p Shards th row of @p T to subjects(), starting with number @p Shard, counted
/// from 1.
template <const Table& T, int Shard, int Shards, bool Wide, int Number = 0, int Taken = 0>
bool enroll() {
  if constexpr (Number == T.size) {
    return true;
  } else {
    constexpr bool wanted = Wide || !T.rows[Number].spec.wide;
    if constexpr (wanted && Taken % Shards + 1 == Shard) subjects().push_back(subject<T, Number>());
    return enroll<T, Shard, Shards, Wide, Number + 1, Taken + (wanted ? 1 : 0)>();
  }
}

}  // namespace layers
