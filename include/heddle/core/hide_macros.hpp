/// @file
/// Hides other libraries' macros whose names Heddle uses, until restore_macros.hpp brings them
/// back.
///
/// Each public header stands between the two. Neither has `#pragma once`, and pairs may nest.

// X11
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("Status")
#undef Status

// X11 again: Hana and CCCL use these.
#pragma push_macro("Always")
#undef Always
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("False")
#undef False
#pragma push_macro("None")
#undef None
#pragma push_macro("Success")
#undef Success
#pragma push_macro("True")
#undef True

// complex.h
#pragma push_macro("I")
#undef I
#pragma push_macro("complex")
#undef complex

// curses.h and term.h
#pragma push_macro("clear")
#undef clear
#pragma push_macro("columns")
#undef columns
#pragma push_macro("lines")
#undef lines
#pragma push_macro("move")
#undef move

// sys/dir.h
#pragma push_macro("direct")
#undef direct

// Qt
#pragma push_macro("emit")
#undef emit
#pragma push_macro("slots")
#undef slots

// Windows, and code in its style
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("small")
#undef small
