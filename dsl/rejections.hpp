/// @file
/// The overloads of `run`, `explain` and `workspace_bytes` for the calls that break a rule.
///
/// Their result's type holds the error, so it is reported at the caller's own line, and the
/// compiler does not print the description's whole type.
#pragma once

#include <heddle/core/status.hpp>
#include <heddle/dsl/argument_rules.hpp>

namespace heddle {
namespace detail {

/// Reports @p Error once it is needed. Otherwise it is a @p Result, so no other error follows.
template <class Error, class Result>
struct Rejected : Result, Error {};

/// A description that breaks no rule.
template <class G>
concept LegalDescription = legal<VerdictOn<G>>;

/// A description and arguments that break no rule.
template <class G, class... Arguments>
concept LegalCall = legal<VerdictOnCall<G, Arguments...>>;

/// What stands where a Problem should, after something that is a description.
template <class T, class G>
concept InPlaceOfProblem = !std::is_convertible_v<const T&, Problem> && LegalDescription<G>;

}  // namespace detail

/// @cond
template <class G, class... Arguments>
  requires(!detail::LegalCall<G, Arguments...>)
auto run(const G& /*description*/, const Problem& /*problem*/, const Arguments&... /*arguments*/)
    -> detail::Rejected<detail::VerdictOnCall<G, Arguments...>, Status> {
  return {};
}

template <class G, detail::InPlaceOfProblem<G> First, class... Rest>
auto run(const G& /*description*/, const First& /*first*/, const Rest&... /*rest*/)
    -> detail::Rejected<errors::NotAProblem<First>, Status> {
  return {};
}

template <class G, class... Arguments>
  requires(!detail::LegalCall<G, Arguments...>)
auto explain(const G& /*description*/, const Problem& /*problem*/,
             const Arguments&... /*arguments*/)
    -> detail::Rejected<detail::VerdictOnCall<G, Arguments...>, std::string> {
  return {};
}

template <class G>
  requires(!detail::LegalDescription<G>)
auto explain(const G& /*description*/) -> detail::Rejected<detail::VerdictOn<G>, std::string> {
  return {};
}

template <class G>
  requires(!detail::LegalDescription<G>)
auto workspace_bytes(const G& /*description*/, const Problem& /*problem*/)
    -> detail::Rejected<detail::VerdictOn<G>, detail::Constant<std::size_t{0}>> {
  return {};
}

template <class G, class... Arguments>
  requires(sizeof...(Arguments) > 0 && !detail::LegalCall<G, Arguments...>)
auto workspace_bytes(const G& /*description*/, const Problem& /*problem*/,
                     const Arguments&... /*arguments*/)
    -> detail::Rejected<detail::VerdictOnCall<G, Arguments...>, detail::Constant<std::size_t{0}>> {
  return {};
}

template <class G, detail::InPlaceOfProblem<G> First, class... Rest>
auto workspace_bytes(const G& /*description*/, const First& /*first*/, const Rest&... /*rest*/)
    -> detail::Rejected<errors::NotAProblem<First>, detail::Constant<std::size_t{0}>> {
  return {};
}
/// @endcond

}  // namespace heddle
