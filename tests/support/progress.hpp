/// @file
/// How far the suite has come. It outlives a process that a hang, a fault or a sanitizer ends.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace conformance {

/// A few words, in memory that holds no pointers.
struct Words {
  char letters[400];

  void set(std::string_view text) { letters[text.copy(letters, sizeof letters - 1)] = '\0'; }
};

/// The tally of all the processes of one run.
struct Progress {
  std::size_t begun;  ///< How many of the suite's descriptions have been passed or entered.
  int descriptions, passed, failed, skipped;
  Words test;  ///< The test that is running.
  Words with;  ///< Its latest case.
};

/// The one Progress, which forked processes share.
Progress& progress();

/// Reports that the running test has failed, in one line.
void report_failure(std::string_view why);

/// Calls @p work in a new process, and again each time one dies, until it gets no further.
/// @param work  runs the descriptions from number `progress().begun` on
void supervise(const std::function<void()>& work);

}  // namespace conformance
