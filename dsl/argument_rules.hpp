/// @file
/// Matches the arguments of a call to a description's operands.
#pragma once

#include <heddle/dsl/supported.hpp>

namespace heddle::detail {

/// What the argument @p T is for: an Operand, or its own type if it is an option.
template <class T>
struct Purpose : std::type_identity<T> {};
/// @cond
template <class Op, bool Writable>
struct Purpose<Bound<Op, Writable>> : std::type_identity<Op> {};
/// @endcond

/// The rules on one argument @p T, for a description with the outputs @p Out among @p Ops.
template <class T, class Out, class... Ops>
struct ArgumentRule
    : FirstError<Rule<OneOf<T, StreamOption, WorkspaceOption, SmsOption, LaunchOption>,
                      errors::ArgumentUnknown<T>>> {};
/// @cond
template <class Op, bool Writable, class Out, class... Ops>
struct ArgumentRule<Bound<Op, Writable>, Out, Ops...>
    : FirstError<Rule<OneOf<Op, Ops...>, errors::ArgumentForeign<Named<Op>, typename Op::Element,
                                                                 typename Op::Layout>>,
                 Rule<Writable || !among<Op, Out>, errors::OutputIsConst<Named<Op>>>> {};
template <class Op, class... Given, class Out, class... Ops>
struct ArgumentRule<Mistyped<Op, Given...>, Out, Ops...>
    : FirstError<errors::ArgumentMistyped<Named<Op>, typename Op::Element, Given...>> {};

/// @endcond

/// The rules on all @p Arguments, for a description with the outputs @p Out among @p Operands.
template <class Out, class Operands, class... Arguments>
struct MatchingRules;
/// @cond
template <class Out, class... Ops, class... Arguments>
struct MatchingRules<Out, hana::basic_tuple<hana::basic_type<Ops>...>, Arguments...> {
  template <class Wanted>
  static constexpr int given = count_of<Wanted, typename Purpose<Arguments>::type...>;
  template <class Wanted>
  using Once = Rule<given<Wanted> == 1, errors::ArgumentRepeated<typename Shown<Wanted>::type>>;
  using Verdict = All<typename ArgumentRule<Arguments, Out, Ops...>::Verdict...,
                      Once<typename Purpose<Arguments>::type>...,
                      Rule<given<Ops> != 0, errors::ArgumentMissing<Named<Ops>>>...>;
};
/// @endcond

/// That @p Arguments bind each operand and depth of @p G once, and give each option at most once.
template <class G, class... Arguments>
struct ArgumentRules : MatchingRules<typename Anatomy<G>::Outputs,
                                     Joined<typename Anatomy<G>::Operands,
                                            typename Anatomy<G>::Depths, typename Anatomy<G>::Ends>,
                                     Arguments...> {};

/// The first rule that a call of @p G with @p Arguments breaks, or Legal.
template <class G, class... Arguments>
using VerdictOnCall =
    typename InTurn<FirstError<VerdictOn<G>>, ArgumentRules<G, Arguments...>>::Verdict;

/// Whether the argument @p T is for @p Wanted.
template <class T, class Wanted>
struct IsFor : std::is_same<typename Purpose<T>::type, Wanted> {};

/// The one of @p arguments that is for @p Wanted. An option that is not among them has its default.
template <class Wanted, class... Arguments>
auto argument_for(const Arguments&... arguments) {
  using Argument = Found<Types<Arguments...>, void, IsFor, Wanted>;
  if constexpr (std::is_void_v<Argument>) {
    return Wanted{};
  } else {
    return *hana::at_c<position_of<Types<Arguments...>, Argument>>(
        hana::make_basic_tuple(__builtin_addressof(arguments)...));
  }
}

/// The options among @p arguments, with defaults for the rest.
template <class... Arguments>
Options options_in(const Arguments&... arguments) {
  return {detail::argument_for<StreamOption>(arguments...).stream,
          detail::argument_for<WorkspaceOption>(arguments...),
          detail::argument_for<SmsOption>(arguments...).sms,
          detail::argument_for<LaunchOption>(arguments...).allowed};
}

}  // namespace heddle::detail
