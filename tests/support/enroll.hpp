/// @file
/// Compiles a share of a table's descriptions into subjects. This is all that the suite
/// instantiates for each description.
#pragma once

#include <support/describe.hpp>
#include <support/subject.hpp>
#include <support/table.hpp>

#include <climits>

namespace conformance {

/// @p operand, bound in the way that @p argument asks for.
template <Role R, Type T>
auto bind(auto operand, const Argument& argument) {
  using Form = Argument::Form;
  using Stored = std::conditional_t<(bits(T) < 8), std::uint8_t, ElementOf<T>>;
  using Pointer = std::conditional_t<R == Role::d, Stored*, const Stored*>;
  const auto data = static_cast<Pointer>(argument.data);
  if constexpr (is_scalar(R)) {
    return argument.form == Form::value ? operand(*data) : operand(data);
  } else if constexpr (is_matrix(R)) {
    if (argument.form == Form::pointer_array) {
      return operand(hd::pointer_array(static_cast<const Pointer*>(argument.data)), argument.ld);
    }
    if (argument.form == Form::pointer) return operand(data);
    if (argument.form == Form::with_ld) return operand(data, argument.ld);
    return operand(data, argument.ld, argument.batch_stride);
  } else {
    return argument.form == Form::pointer ? operand(data)
                                          : operand(data, hd::batch_stride(argument.batch_stride));
  }
}

/// Calls `run` or, if @p Explain, `explain`, binding the operands from number @p Next on.
template <const Spec& S, bool Explain, std::size_t Next = 0>
auto invoke(const Call& call, const auto&... bound) {
  if constexpr (Next < all_roles.size()) {
    constexpr Role role = all_roles[Next];
    if constexpr (S.uses(role)) {
      // In front, because arguments may come in any order.
      return invoke<S, Explain, Next + 1>(
          call, bind<role, S.type_of(role)>(operand<S, role>(), call.operands[role]), bound...);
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
  if constexpr (std::ranges::max(hd::detail::ThisUnit::architectures) <
                first_to_run(spec.backend)) {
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
