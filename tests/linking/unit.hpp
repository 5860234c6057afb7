/// @file
/// What each build of unit.cu adds to the program.
#pragma once

#include <support/subject.hpp>

#include <map>

namespace conformance {

/// The description, as one object file holds it.
struct Unit {
  Subject subject;
  std::string kernels;  ///< What `explain` says without a problem.
};

/// The units, by what they were built for.
inline std::map<std::string, Unit>& units() {
  static std::map<std::string, Unit> all;
  return all;
}

}  // namespace conformance
