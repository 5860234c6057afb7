/// @file
/// Compiles a share of a table's descriptions into subjects. This is all that the suite
/// instantiates for each description.
#pragma once

#include <support/bind.hpp>
#include <support/table.hpp>

#include <climits>

namespace conformance {

/// Calls `run` or, if @p Explain, `explain`, binding the operands from number @p Next on.
template <const Spec& S, bool Explain, std::size_t Next = 0>
auto invoke(const Call& call, const auto&... bound) {
  if constexpr (Next < all_roles.size()) {
    constexpr Role role = all_roles[Next];
    if constexpr (S.uses(role)) {
      // In front, because arguments may come in any order.
      const auto next = bind<is_matrix(role), is_scalar(role), S.type_of(role), role == Role::d>(
          operand<S, role>(), call.operands[role]);
      return invoke<S, Explain, Next + 1>(call, next, bound...);
    } else {
      return invoke<S, Explain, Next + 1>(call, bound...);
    }
  } else {
    const auto g = describe<S>(call.ledger);
    const auto workspace = hd::workspace(call.workspace, call.workspace_bytes);
    const auto max_sms = hd::max_sms(call.max_sms != 0 ? call.max_sms : INT_MAX);
    if constexpr (Explain) {
      return hd::explain(g, call.problem, workspace, bound..., max_sms);
    } else {
      return hd::run(g, call.problem, workspace, bound..., hd::stream(call.stream), max_sms);
    }
  }
}

/// Row number @p Row of @p T, or a candidate for it if it is a sweep.
template <const Table& T, int Row, unsigned Attempt>
inline constexpr Spec candidate = drawn(T.rows[Row], Attempt);

template <const Table& T, int Row, unsigned Attempt = 0>
Subject subject() {
  static constexpr const Spec& spec = candidate<T, Row, Attempt>;
  Subject result{T.name, spec};
  if constexpr (!is_built(spec.backend)) {
    result.built = false;
  } else if constexpr (hd::supported(describe<spec>())) {
    result.run = [](const Call& call) { return invoke<spec, false>(call); };
    result.workspace_bytes = [](const hd::Problem& problem) -> std::size_t {
      return hd::workspace_bytes(describe<spec>(), problem);
    };
    if constexpr (spec.thorough) {
      result.explain = [](const Call& call) { return invoke<spec, true>(call); };
    }
  } else if constexpr (spec.sweep != 0 && Attempt < 100) {
    return subject<T, Row, Attempt + 1>();
  }
  return result;
}

/// Adds every @p Shards th row of @p T to subjects(), starting with number @p Shard, counted
/// from 1.
template <const Table& T, int Shard, int Shards, bool Wide, int Row = 0, int Taken = 0>
bool enroll() {
  if constexpr (Row == T.size) {
    return true;
  } else {
    constexpr bool built = Wide || !T.rows[Row].wide;
    if constexpr (built && Taken % Shards + 1 == Shard) subjects().push_back(subject<T, Row>());
    return enroll<T, Shard, Shards, Wide, Row + 1, Taken + (built ? 1 : 0)>();
  }
}

}  // namespace conformance
