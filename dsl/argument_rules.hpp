/// @file
/// Matches the arguments of a call to a description's operands.
#pragma once

#include <heddle/dsl/lowering.hpp>

namespace heddle::detail {

/// What the argument @p T is for: an Operand, or its own type if it is an option.
template <class T>
struct Purpose : std::type_identity<T> {};
/// @cond
template <class Op, bool Writable>
struct Purpose<Bound<Op, Writable>> : std::type_identity<Op> {};
/// @endcond

/// The rules on one argument @p T, for a description with the output @p Out among @p Ops.
template <class T, class Out, class... Ops>
struct ArgumentRule
    : FirstError<
          Rule<OneOf<T, StreamOption, WorkspaceOption, SmsOption>, errors::argument_unknown<T>>> {};
/// @cond
template <class Op, bool Writable, class Out, class... Ops>
struct ArgumentRule<Bound<Op, Writable>, Out, Ops...>
    : FirstError<Rule<OneOf<Op, Ops...>, errors::argument_foreign<Named<Op>, typename Op::Element,
                                                                  typename Op::Layout>>,
                 Rule<Writable || !std::is_same_v<Op, Out>, errors::output_is_const<Named<Op>>>> {};
template <class Op, class... Given, class Out, class... Ops>
struct ArgumentRule<Mistyped<Op, Given...>, Out, Ops...>
    : FirstError<errors::argument_mistyped<Named<Op>, typename Op::Element, Given...>> {};

template <class T>
struct Shown : std::type_identity<T> {};
template <Kind K, class Word, class T, class L>
struct Shown<Operand<K, Word, T, L>> : std::type_identity<Named<Operand<K, Word, T, L>>> {};

template <class G, class... Ops, class... Arguments>
auto argument_verdict(hana::basic_tuple<hana::basic_type<Ops>...>, TypeList<Arguments...>) -> All<
    typename ArgumentRule<Arguments, typename Anatomy<G>::Output, Ops...>::Verdict...,
    Rule<count_of<typename Purpose<Arguments>::type, typename Purpose<Arguments>::type...> == 1,
         errors::argument_repeated<typename Shown<typename Purpose<Arguments>::type>::type>>...,
    Rule<OneOf<Ops, typename Purpose<Arguments>::type...>,
         errors::argument_missing<Named<Ops>>>...>*;
/// @endcond

/// That @p Arguments bind each operand of @p G once, and give each option at most once.
template <class G, class... Arguments>
struct ArgumentRules {
  /// The verdict.
  using Verdict = std::remove_pointer_t<decltype(detail::argument_verdict<G>(
      Anatomy<G>::operands, TypeList<Arguments...>{}))>;
};

/// The first rule that a call of @p G with @p Arguments breaks, or Legal.
template <class G, class... Arguments>
using VerdictOnCall =
    typename InTurn<FirstError<VerdictOn<G>>, ArgumentRules<G, Arguments...>>::Verdict;

/// The one of @p arguments that is for @p Wanted. An option that is not among them has its default.
template <class Wanted, class... Arguments>
auto argument_for(const Arguments&... arguments) {
  if constexpr (OneOf<Wanted, typename Purpose<Arguments>::type...>) {
    constexpr bool matches[] = {std::is_same_v<Wanted, typename Purpose<Arguments>::type>...};
    constexpr std::size_t position = [&] {
      std::size_t i = 0;
      while (!matches[i]) ++i;
      return i;
    }();
    return *hana::at_c<position>(hana::make_basic_tuple(&arguments...));
  } else {
    return Wanted{};
  }
}

}  // namespace heddle::detail
