/// @file
/// The two ways in which a file of mistakes is compiled. The comment above each mistake names its
/// error and the facts that it must show, as the compiler prints them but without namespaces.
///
/// As it stands such a file compiles, which shows that building its descriptions and arguments
/// never fails and that `supported` turns the descriptions down. With PROVOKE, each is given to
/// `run` or `explain`, and test_errors.py reads what the compiler says.
#pragma once

#include <heddle/heddle.hpp>

#ifdef PROVOKE
#define BAD_DESCRIPTION(...) static_cast<void>(explain(__VA_ARGS__).size())
#define BAD_CALL(...) static_cast<void>(run(__VA_ARGS__).ok())
#else
#define BAD_DESCRIPTION(...) unsupported(__VA_ARGS__)
#define BAD_CALL(...) built(__VA_ARGS__)
#endif

template <class G>
void unsupported(const G& /*description*/) {
  static_assert(!heddle::supported_v<G>);
}

template <class G>
void built(const G& /*description*/, const auto&... /*arguments*/) {
  static_assert(heddle::supported_v<G>);
}
