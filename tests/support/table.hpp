/// @file
/// Compile-time lists of descriptions.
#pragma once

#include <support/fill.hpp>
#include <support/spec.hpp>

namespace conformance {

/// The Spec of a row that is nothing else.
constexpr Spec& spec_in(Spec& row) { return row; }

/// The rows that one name in a test filter selects.
/// @tparam Row  has a Spec, which `spec_in` finds
template <class Row>
struct TableOf {
  const char* name;
  Row rows[64]{};
  int size = 0;

  /// This table and @p more, which get the clauses @p backend and @p family.
  [[nodiscard]] constexpr TableOf on(Backend backend, Family family,
                                     std::initializer_list<Row> more) const {
    TableOf result = *this;
    for (const Row& row : more) {
      Spec& spec = result.add(row);
      spec.backend = backend;
      spec.family = family;
    }
    return result;
  }

  /// This table and its last row in the other seven layouts of a, b and d, all of them wide. Its
  /// tile is turned in every other one.
  [[nodiscard]] constexpr TableOf and_other_layouts() const {
    TableOf result = *this;
    for (const char* layouts : {"rrc", "rcc", "rcr", "ccr", "ccc", "crc", "crr"}) {
      Spec& spec = result.add(result.rows[result.size - 1]);
      spec.layouts = layouts;
      spec.tile = {spec.tile.n, spec.tile.m, spec.tile.k};
      spec.wide = true;
    }
    return result;
  }

  /// This table and its last row with @p count more seeds for its sweep, all of them wide.
  [[nodiscard]] constexpr TableOf and_wider(unsigned count) const {
    TableOf result = *this;
    for (unsigned step = 1; step <= count; ++step) {
      Spec& spec = result.add(rows[size - 1]);
      spec.sweep += 1000 * step;
      spec.wide = true;
    }
    return result;
  }

 private:
  constexpr Spec& add(const Row& row) { return spec_in(rows[size++] = row); }
};

/// A table of the conformance suite.
using Table = TableOf<Spec>;

/// Candidate number @p attempt for a row of a sweep. Many break a rule: `supported` says which.
constexpr Spec drawn(Spec spec, unsigned attempt) {
  if (spec.sweep == 0) return spec;
  Dice dice{scramble(spec.sweep) + attempt};
  if (bits(spec.types.a) >= 8 && spec.layouts[0] >= 'a') {  // Packed and interleaved ones stay.
    spec.layouts = dice.pick({"rrr", "rrc", "rcr", "rcc", "crr", "crc", "ccr", "ccc"});
  }
  spec.raster = dice.pick({0, 0, 1, 3, 8});
  spec.unaligned = dice.one_in(4);
  if (spec.family == Family::wgmma) {
    spec.tile = {dice.pick({64, 128, 128, 192, 256}), 16 * int(dice.between(1, 16)),
                 spec.elements_in(dice.pick({64, 128, 128, 256}))};
    spec.stages = int(dice.between(2, 6));
    spec.cluster = dice.pick<Extents>({{}, {1, 1}, {2, 1}, {1, 2}, {2, 2}});
    return spec;
  }
  spec.warps = {dice.pick({1, 2, 2, 3, 4}), dice.pick({1, 2, 2, 3, 4}), dice.pick({1, 1, 1, 2})};
  spec.tile = {spec.warps.m * dice.pick({16, 32, 32, 48, 64}),
               spec.warps.n * dice.pick({8, 16, 32, 32, 48}),
               spec.elements_in(dice.pick({32, 64, 64, 96, 128, 256}))};
  spec.stages = int(dice.between(1, spec.backend >= Backend::sm80 ? 5 : 2));
  spec.split_k = dice.pick({0, 0, 0, 3});
  spec.serial = dice.one_in(2);
  return spec;
}

/// The words in which tables are written.
namespace tables {
using enum Type;
using enum Formula;
using enum Product;
using enum Precision;
}  // namespace tables

}  // namespace conformance
