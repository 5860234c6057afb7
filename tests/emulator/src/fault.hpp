/// @file
/// How the emulator's parts report a broken rule.
#pragma once

#include <sstream>
#include <string>

namespace heddle::emulator {

/// The @p pieces, joined.
template <class... Pieces>
std::string join(const Pieces&... pieces) {
  std::ostringstream text;
  (text << ... << pieces);
  return text.str();
}

/// Abandons the running kernel, if there is one, and throws a Fault from its launch.
[[noreturn]] void raise_fault(std::string message);

/// As raise_fault, with the message in @p pieces.
template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Pieces&... pieces) {
  raise_fault(join(pieces...));
}

}  // namespace heddle::emulator
