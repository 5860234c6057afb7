/// @file
/// Short strings that are put together at compile time: operand names and PTX opcodes.
#pragma once

#include <cstddef>
#include <utility>

namespace heddle::detail {

/// A string under construction in a constant expression.
struct Spelling {
  char letters[104] = {};  ///< The letters so far.
  std::size_t length = 0;  ///< How many there are.

  /// This string followed by @p words.
  constexpr Spelling operator+(const char* words) const {
    Spelling joined = *this;
    while (*words != '\0') joined.letters[joined.length++] = *words++;
    return joined;
  }

  /// This string followed by the digits of a non-negative @p number.
  constexpr Spelling operator+(int number) const {
    Spelling joined = number < 10 ? *this : *this + number / 10;
    joined.letters[joined.length++] = static_cast<char>('0' + number % 10);
    return joined;
  }
};

/// A string as a type. A string literal among a kernel's template arguments would break nvcc.
template <char... Letters>
struct Word {
  static constexpr char letters[] = {Letters..., '\0'};  ///< The string.
};

/// The Word of the letters of @p Text at @p Positions.
template <auto Text, std::size_t... Positions>
Word<Text.letters[Positions]...> word_of(std::index_sequence<Positions...>);

/// The Word that @p Text spells.
template <auto Text>
using WordOf = decltype(detail::word_of<Text>(std::make_index_sequence<Text.length>{}));

}  // namespace heddle::detail
