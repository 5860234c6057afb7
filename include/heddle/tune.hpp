/// @file
/// Searches lists of clauses for the fastest way to run a description.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/benchmark/clause_text.hpp>
#include <heddle/benchmark/ranking.hpp>

#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/filter.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/transform.hpp>

#include <iostream>

namespace heddle {
namespace detail::bench {

/// Whether @p T is a clause, or several that have been joined.
template <class T>
inline constexpr bool is_clause = false;
/// Every list of Clauses is one.
template <class... Settings>
inline constexpr bool is_clause<Clauses<Settings...>> = true;

/// What `choices` returns.
template <class T>
concept Choices = std::is_same_v<hana::tag_of_t<T>, hana::basic_tuple_tag>;

/// Joins one combination's clauses.
struct Join {
  /// The clauses of @p combination as one.
  template <class... Each>
  constexpr auto operator()(const hana::basic_tuple<Each...>& /*combination*/) const {
    return (Clauses<>{} | ... | Each{});
  }
};

/// The Hana predicate that asks whether the description @p G can take some more clauses.
template <class G>
struct Accepts {
  /// The answer for @p More.
  template <class More>
  constexpr hana::bool_<supported_v<decltype(std::declval<G>() | More{})>> operator()(
      const More& /*more*/) const {
    return {};
  }
};

}  // namespace detail::bench

/// @addtogroup benchmarking
/// @{

/// Among `choices`, the choice to add no clause.
inline constexpr detail::Clauses<> automatic{};

/// A list of alternative @p clauses for `candidates`. One may be several, joined by `|`.
template <class... Each>
constexpr boost::hana::basic_tuple<Each...> choices(Each... clauses) {
  static_assert((detail::bench::is_clause<Each> && ...),
                "heddle: choices takes clauses, such as tile<128, 128, 64>");
  return boost::hana::make_basic_tuple(clauses...);
}

/// The legal ways to add clauses to a description, compiled and ready for `tune`.
struct Candidates {
  /// One of them.
  struct Candidate {
    std::string clauses;  ///< As they are written after the description.
    /// For the harness.
    std::function<detail::bench::Contender(const Problem&, const BenchmarkOptions&)> make;
  };

  std::vector<Candidate> legal;  ///< The combinations that `supported` accepts.
  std::size_t dropped = 0;       ///< How many it does not.
};

/// Compiles @p g with each legal combination of one clause from each of the @p lists of `choices`.
template <class G, detail::bench::Choices... Lists, class Unit = detail::ThisUnit>
Candidates candidates(G g, Lists... lists) {
  namespace hana = boost::hana;
  namespace bench = detail::bench;
  const auto all = hana::transform(
      hana::cartesian_product(hana::make_basic_tuple(choices(automatic), lists...)), bench::Join{});
  const auto legal = hana::filter(all, bench::Accepts<G>{});
  constexpr std::size_t count = decltype(hana::length(legal))::value;
  static_assert(count > 0,
                "heddle: no combination of these choices is legal: explain one to see why");

  Candidates result{{}, decltype(hana::length(all))::value - count};
  hana::for_each(legal, [&](auto clauses) {
    const auto candidate = g | clauses;
    bench::require_gpu_backend<decltype(g | clauses)>();
    const auto make = [candidate](const Problem& problem, const BenchmarkOptions& options) {
      return bench::contender_of<false>(candidate, problem, options);
    };
    result.legal.push_back({bench::text_of(clauses), make});
  });
  return result;
}

/// Checks the @p candidates on @p problem, times them in turn, and ranks them.
///
/// It writes its progress, the ranking and the winning clauses to @p out. Each candidate is timed
/// for the `seconds` of @p options, which also give any `depths`, and is held to the accuracy of
/// the first.
inline Tuning tune(const Candidates& candidates, const Problem& problem,
                   const BenchmarkOptions& options = {}, std::ostream& out = std::cout) {
  namespace bench = detail::bench;
  out << "Tuning for " << bench::shape_of(problem) << ": " << candidates.legal.size()
      << " candidates, and " << candidates.dropped << " dropped as illegal\n";
  Tuning tuning;
  try {
    bench::Contender field;
    for (const auto& [clauses, make] : candidates.legal) {
      const bench::Contender next = make(problem, options);
      if (field.variants.empty()) field.signature = next.signature;
      field.workspace_bytes = detail::most(field.workspace_bytes, next.workspace_bytes);
      field.variants.push_back({clauses, next.variants[0].launch});
    }
    if (field.variants.empty()) throw std::runtime_error("there are no candidates");
    bench::rank(field, problem, options, out, tuning);
  } catch (const std::runtime_error& error) {
    out << "Tuning failed: " << tuning.failures.emplace_back(error.what()) << '\n';
  }
  return tuning;
}

/// @}

}  // namespace heddle

#include <heddle/core/restore_macros.hpp>
