// heddle_bench's command line.
#pragma once

#include <heddle/benchmark/options.hpp>

#include <optional>
#include <span>

#include "shapes.hpp"

namespace heddle::detail::bench {

struct Arguments {
  bool help = false;
  bool list = false;
  bool explain = false;
  bool in_process = false;
  bool verify = true;
  bool host_time = false;
  std::string filter = ".";
  std::vector<Shape> shapes;                      ///< Empty: each kernel's own.
  std::optional<std::vector<std::string>> peers;  ///< Likewise.
  std::optional<Data> data;                       ///< Likewise.
  Draws draws;
  double seconds = BenchmarkOptions{}.seconds;
  double timeout = 60;
  std::string json;
  std::string csv;
  std::vector<std::string> forwarded;  ///< Google Benchmark's own flags.
};

/// Throws std::invalid_argument, naming the flag and what is wrong with it.
Arguments parse_arguments(std::span<const std::string> words);

/// What `--help` prints.
std::string usage();

}  // namespace heddle::detail::bench
