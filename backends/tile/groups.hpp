/// @file
/// A batch whose members differ in m or in k, and lie end to end.
#pragma once

#include <heddle/core/use.hpp>

namespace heddle::backends {

/// One member of such a batch.
/// @ingroup tile
struct Group {
  Index number = -1;  ///< Its place in the batch.
  int begin = 0;      ///< Its first row, or its first k.
  int end = 0;        ///< Just past its last.

  /// Its rows, or its depth.
  [[nodiscard]] HEDDLE_HOST_DEVICE int length() const { return end - begin; }
};

/// Where the groups end, as the user gave it. The host cannot check that, so whoever reads an end
/// clamps it between the one before and the total. Groups are therefore found in order.
/// @ingroup tile
struct GroupEnds {
  const std::int32_t* ends = nullptr;  ///< One for each group, or null if there are no groups.
  int total = 0;                       ///< The rows or the depth of all together.

  /// The group after @p group, which must not be the last.
  /// @tparam Side  how to reach memory: OnDevice or OnHost
  HEDDLE_EITHER_SIDE
  template <class Side>
  [[nodiscard]] HEDDLE_HOST_DEVICE Group after(const Group& group) const {
    const auto end =
        Side::template load<std::int32_t>(reinterpret_cast<const char*>(ends + group.number + 1));
    return {group.number + 1, group.end, most(least(end, total), group.end)};
  }
};

}  // namespace heddle::backends
