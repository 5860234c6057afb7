/// @file
/// Lists of types as Hana sequences, and the searches, filters and folds on them.
#pragma once

#include <heddle/core/utility.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/filter.hpp>
#include <boost/hana/find_if.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/index_if.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/type.hpp>

namespace heddle::detail {

namespace hana = boost::hana;

/// A Hana sequence of the types @p Ts.
template <class... Ts>
using Types = hana::basic_tuple<hana::basic_type<Ts>...>;

/// The type for which the Hana object of type @p Object stands.
template <class Object>
using TypeIn = typename std::remove_cvref_t<Object>::type;

/// The first type of @p List.
template <class List>
using Front = TypeIn<decltype(hana::at_c<0>(List{}))>;

/// The last type of @p List.
template <class List>
using Back = TypeIn<decltype(hana::at_c<decltype(hana::length(List{}))::value - 1>(List{}))>;

/// The Hana predicate on types that asks whether `Trait<T, Arguments...>::value` holds.
template <template <class...> class Trait, class... Arguments>
struct Satisfies {
  /// The answer for @p T.
  template <class T>
  constexpr hana::bool_<Trait<T, Arguments...>::value> operator()(
      hana::basic_type<T> /*type*/) const {
    return {};
  }
};

/// The types of @p List that have @p Trait.
template <class List, template <class...> class Trait, class... Arguments>
using Filtered = decltype(hana::filter(List{}, Satisfies<Trait, Arguments...>{}));

/// The first type of @p List that has @p Trait, or else @p Default. Later ones are not looked at.
template <class List, class Default, template <class...> class Trait, class... Arguments>
using Found = TypeIn<decltype(hana::find_if(List{}, Satisfies<Trait, Arguments...>{})
                                  .value_or(hana::basic_type<Default>{}))>;

/// Whether @p T is in @p List.
template <class T, class List>
inline constexpr bool among = !std::is_void_v<Found<List, void, std::is_same, T>>;

/// The position of @p T in @p List.
template <class List, class T>
inline constexpr int position_of =
    std::remove_cvref_t<decltype(*hana::index_if(List{}, Satisfies<std::is_same, T>{}))>::value;

/// How many of @p Ts are @p T.
template <class T, class... Ts>
inline constexpr int count_of =
    decltype(hana::length(Filtered<Types<Ts...>, std::is_same, T>{}))::value;

/// A fold's step that appends a list, or a type unless it is there already.
struct Append {
  /// @p Ts, and then @p More. `hana::flatten` takes a second longer to compile.
  template <class... Ts, class... More>
  Types<Ts..., More...> operator()(hana::basic_tuple<hana::basic_type<Ts>...> /*list*/,
                                   hana::basic_tuple<hana::basic_type<More>...> /*more*/) const {
    return {};
  }
  /// @p Ts, and @p T if it is new.
  template <class... Ts, class T>
  std::conditional_t<OneOf<T, Ts...>, Types<Ts...>, Types<Ts..., T>> operator()(
      hana::basic_tuple<hana::basic_type<Ts>...> /*list*/, hana::basic_type<T> /*type*/) const {
    return {};
  }
};

/// The concatenation of some @p Lists.
template <class... Lists>
using Joined = decltype(hana::fold_left(hana::basic_tuple<Lists...>{}, Types<>{}, Append{}));

/// @p List without repeats.
template <class List>
using Distinct = decltype(hana::fold_left(List{}, Types<>{}, Append{}));

}  // namespace heddle::detail
