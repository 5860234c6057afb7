/// @file
/// All eight layout triples on oblong tiles, where a row that is taken for a column shows.
#pragma once

#include <support/table.hpp>

namespace conformance::tables {

// clang-format off
inline constexpr Spec oblong{.layouts = "rrr", .tile = {64, 128}, .split_k = 1, .wide = true};

inline constexpr Table layouts = Table{"layouts"}
  .on(Backend::sm80, Family::mma, {oblong}).and_other_layouts()
  .on(Backend::sm80, Family::mma, {{.layouts = "rrr", .tile = {128, 64}, .split_k = 1, .wide = true}}).and_other_layouts()
  .on(Backend::sm80, Family::simt, {oblong}).and_other_layouts()
  .on(Backend::sm75, Family::mma, {oblong}).and_other_layouts()
  .on(Backend::sm70, Family::mma, {oblong}).and_other_layouts()
  .on(Backend::sm70, Family::wmma, {oblong}).and_other_layouts();
// clang-format on

}  // namespace conformance::tables
