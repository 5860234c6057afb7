/// @file
/// Finding the first broken rule. A verdict is a type: one of `errors`, or Legal.
///
/// Naming an error costs nothing, so `supported` can look for them. `run` and `explain` instantiate
/// the first that applies and nothing else. The compiler prints its message, and then each of its
/// parameters as `name=value`, so those are named for the reader of the error.
#pragma once

#include <heddle/core/types.hpp>

/// Defines the error @p Name, whose template parameters follow its @p message.
#define HEDDLE_ERROR(Name, message, ...)                              \
  template <__VA_ARGS__>                                              \
  struct Name {                                                       \
    static_assert(::heddle::detail::never<Name>, "heddle: " message); \
  }

namespace heddle::detail {

/// False, but only once @p Error is instantiated.
template <class Error>
inline constexpr bool never = false;

/// The verdict that no rule is broken.
struct Legal {};

/// Whether @p Verdict is Legal.
template <class Verdict>
inline constexpr bool legal = std::is_same_v<Verdict, Legal>;

/// The verdict of one rule: Legal if it @p Holds, else @p Error.
template <bool Holds, class Error>
using Rule = std::conditional_t<Holds, Legal, Error>;

/// Whether @p Verdict is an error.
template <class Verdict>
struct IsError : std::bool_constant<!legal<Verdict>> {};

/// The first error among @p Verdicts, or Legal.
template <class... Verdicts>
struct FirstError {
  using Verdict = Found<Types<Verdicts...>, Legal, IsError>;  ///< The verdict.
};
/// The usual case, which needs no search.
template <std::same_as<Legal>... Verdicts>
struct FirstError<Verdicts...> {
  using Verdict = Legal;  ///< The verdict.
};

/// The first error among @p Verdicts, or Legal.
template <class... Verdicts>
using All = typename FirstError<Verdicts...>::Verdict;

/// Whether the `Verdict` of @p Rules is Legal.
template <class Rules>
struct IsLegal : std::bool_constant<legal<typename Rules::Verdict>> {};

/// Whether it is an error.
template <class Rules>
struct IsBroken : IsError<typename Rules::Verdict> {};

/// The first error of some @p Stages of rules, each a class with a `Verdict`. A stage is looked at
/// only if those before it are legal, so it may rely on them.
template <class... Stages>
struct InTurn : Found<Types<Stages...>, FirstError<>, IsBroken> {};

}  // namespace heddle::detail
