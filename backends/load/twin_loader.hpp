/// @file
/// Two factors that stand on the same side of two products.
#pragma once

#include <heddle/backends/load/reading.hpp>

namespace heddle::backends {

/// Has two loaders fill two tiles that follow each other in a stage. It has a Loader's operations.
/// @tparam Bytes  the size of the first tile
/// @ingroup load
template <Loader First, Loader Second, int Bytes>
struct TwinLoader {
  /// Whether its copies must be committed and waited for.
  static constexpr bool asynchronous = First::asynchronous || Second::asynchronous;

  First first;    ///< The first product's.
  Second second;  ///< The second product's.

  /// Moves both along k.
  HEDDLE_DEVICE void move(Index from, Index to) {
    first.move(from, to);
    second.move(from, to);
  }
  /// Starts to copy both tiles at the edge.
  HEDDLE_DEVICE void load_edge(char* stage, int depth) {
    first.load_edge(stage, depth);
    second.load_edge(stage + Bytes, depth);
  }
  /// Ends those copies.
  HEDDLE_DEVICE void publish_edge(char* stage, int depth) {
    first.publish_edge(stage, depth);
    second.publish_edge(stage + Bytes, depth);
  }
  /// Starts a part of both whole tiles.
  HEDDLE_DEVICE void issue(int part, char* stage, bool wanted) {
    first.issue(part, stage, wanted);
    second.issue(part, stage + Bytes, wanted);
  }
  /// Ends those copies.
  HEDDLE_DEVICE void publish(char* stage) {
    first.publish(stage);
    second.publish(stage + Bytes);
  }
};

}  // namespace heddle::backends
