/// @file
/// Finding the first broken rule. A verdict is a type: one of `errors`, or Legal.
#pragma once

#include <heddle/dsl/errors.hpp>
#include <heddle/dsl/operands.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/find_if.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/type.hpp>

namespace heddle::detail {

/// The verdict that no rule is broken.
struct Legal {};

/// Whether @p Verdict is Legal.
template <class Verdict>
inline constexpr bool legal = std::is_same_v<Verdict, Legal>;

/// The verdict of one rule: Legal if it @p Holds, else @p Error.
template <bool Holds, class Error>
using Rule = std::conditional_t<Holds, Legal, Error>;

/// The Hana predicate that finds an error. A verdict is never instantiated here.
struct IsError {
  /// Whether @p Verdict is one.
  template <class Verdict>
  constexpr hana::bool_<!legal<Verdict>> operator()(hana::basic_type<Verdict*> /*verdict*/) const {
    return {};
  }
};

/// The first error among @p Verdicts, or Legal.
template <class... Verdicts>
struct FirstError {
  /// The verdict.
  using Verdict = std::remove_pointer_t<typename std::remove_cvref_t<
      decltype(hana::find_if(hana::basic_tuple<hana::basic_type<Verdicts*>...>{}, IsError{})
                   .value_or(hana::basic_type<Legal*>{}))>::type>;
};
/// The usual case, which needs no search.
template <std::same_as<Legal>... Verdicts>
struct FirstError<Verdicts...> {
  using Verdict = Legal;  ///< The verdict.
};

/// The first error among @p Verdicts, or Legal.
template <class... Verdicts>
using All = typename FirstError<Verdicts...>::Verdict;

/// The first error of some @p Stages of rules, each a class with a `Verdict`. A stage is looked at
/// only if those before it are legal, so it may rely on them.
template <class... Stages>
struct InTurn {
  using Verdict = Legal;  ///< The verdict.
};
/// The first stage, and then the rest.
template <class First, class... Rest>
struct InTurn<First, Rest...>
    : std::conditional_t<legal<typename First::Verdict>, InTurn<Rest...>, First> {};

/// How an error names the operand @p Op.
template <class Op>
using Named = typename Op::Spelled;

}  // namespace heddle::detail
