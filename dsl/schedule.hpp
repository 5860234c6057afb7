/// @file
/// A description's clauses, folded into a map and read out as plain values.
#pragma once

#include <heddle/backends/plan/plan.hpp>
#include <heddle/core/types.hpp>
#include <heddle/dsl/clauses.hpp>

#include <boost/hana/find.hpp>
#include <boost/hana/map.hpp>

namespace heddle::detail {

/// What the clauses of @p G say, with "unset" (void, or zeros) for those that it lacks.
template <class G>
struct Schedule;

/// The Schedule of a description whose @p Settings all have different keys.
template <class Statement, class... Settings>
struct Schedule<Description<Statement, Settings...>> {
  /// From each key's type to its value's.
  static constexpr auto map = hana::make_map(hana::make_pair(
      hana::type_c<typename Settings::Key>, hana::type_c<typename Settings::Value>)...);

  /// The value of @p Key, or @p Default.
  template <class Key, class Default>
  using Get = TypeIn<decltype(hana::find(map, hana::type_c<Key>).value_or(hana::type_c<Default>))>;
  /// Whether a clause sets @p Key.
  template <class Key>
  static constexpr bool has = OneOf<Key, typename Settings::Key...>;

  using Backend = Get<keys::Backend, void>;           ///< The backend.
  using Sum = Get<keys::Accumulate, void>;            ///< The accumulator's type.
  using Split = Get<keys::SplitK, Slices<0, false>>;  ///< The slices of k.

  /// The Shape that the clause of @p Key gives.
  template <class Key>
  static constexpr backends::Shape shape = backends::shape_of<Get<Key, backends::Dims<0, 0, 0>>>;
  /// The number that the clause of @p Key gives.
  template <class Key>
  static constexpr int number = Get<Key, Constant<0>>::value;

  /// The instruction family.
  static constexpr backends::Family family =
      Get<keys::Family,
          Constant<has<keys::WmmaShape> ? backends::Family::wmma : backends::Family::any>>::value;
  /// How `float` may use tensor cores.
  static constexpr backends::Precision precision =
      Get<keys::Precision, Constant<backends::Precision::full>>::value;
  /// Whether it runs on the CPU.
  static constexpr bool on_host = std::is_same_v<Backend, backends::Host>;

  /// What it asks of a kernel, which computes the output's transpose if @p transposed is set.
  static constexpr backends::Geometry geometry(bool transposed) {
    return {shape<keys::Tile>.transposed(transposed), shape<keys::Warps>.transposed(transposed),
            number<keys::Stages>};
  }

  /// What it asks of each call of such a kernel.
  static constexpr backends::Request request(bool transposed) {
    return {
        Split::value,
        Split::serial,
        number<keys::Raster>,
        shape<keys::Cluster>.transposed(transposed),
        has<keys::Aligned>,
        precision == backends::Precision::split_f16 || precision == backends::Precision::split_tf32,
        has<keys::Invariant>};
  }
};

}  // namespace heddle::detail
