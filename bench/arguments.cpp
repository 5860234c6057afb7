#include "arguments.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <stdexcept>

namespace heddle::detail::bench {
namespace {

// The arguments so far, and the lists whose product will be added to their shapes.
struct Parsed : Arguments {
  std::array<std::vector<Index>, 4> sizes;
};

using Text = const std::string&;

struct Flag {
  std::string name;
  std::string value;  // Its name in the help; empty for a switch.
  std::string help;
  std::function<void(Parsed&, Text)> apply;
};

double parse_seconds(Text text) {
  double seconds = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, seconds);
  const bool in_range = seconds > 0 && seconds <= 86400;
  if (error != std::errc{} || end != last || !in_range) {
    throw std::invalid_argument("'" + text + "' is not a number of seconds above 0, up to 86400");
  }
  return seconds;
}

std::uint64_t parse_whole(Text text, std::uint64_t lowest, std::uint64_t highest) {
  std::uint64_t number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc{} || end != last || number < lowest || number > highest) {
    throw std::invalid_argument("'" + text + "' is not a whole number from " +
                                std::to_string(lowest) + " to " + std::to_string(highest));
  }
  return number;
}

Data parse_data(Text text) {
  if (text == "uniform") return Data::uniform;
  if (text == "positive") return Data::positive;
  if (text == "normal") return Data::normal;
  if (text == "integers") return Data::integers;
  throw std::invalid_argument("'" + text + "' is not uniform, positive, normal or integers");
}

auto sets(bool Arguments::* member, bool value = true) {
  return [=](Parsed& p, Text) { p.*member = value; };
}

auto stores(std::string Arguments::* member) {
  return [=](Parsed& p, Text text) { p.*member = text; };
}

auto lists(int axis) {
  return [=](Parsed& p, Text text) { p.sizes.at(axis) = parse_sizes(text); };
}

const std::vector<Flag>& flags() {
  static const std::vector<Flag> all{
      {"--list", "", "print the cases that would run, and their peers", sets(&Arguments::list)},
      {"--filter", "REGEX", "run the cases whose names match", stores(&Arguments::filter)},
      {"--shapes", "LIST", "N, MxNxK, MxNxKxBATCH or workloads, in place of each kernel's own",
       [](Parsed& p, Text text) { p.shapes = parse_shapes(text, p.draws); }},
      {"--seed", "N", "picks the shapes of the drawn workloads; 1 by default",
       [](Parsed& p, Text text) { p.draws.seed = parse_whole(text, 0, UINT64_MAX); }},
      {"--draws", "N", "how many shapes each drawn workload has; 100 by default",
       [](Parsed& p, Text text) { p.draws.count = parse_whole(text, 1, 10000); }},
      {"--m", "LIST", "N, FIRST:LAST:STEP or FIRST:LAST:*FACTOR; every combination runs", lists(0)},
      {"--n", "LIST", "likewise", lists(1)},
      {"--k", "LIST", "likewise", lists(2)},
      {"--batch", "LIST", "likewise; 1 by default", lists(3)},
      {"--data", "KIND", "uniform, positive, normal or integers",
       [](Parsed& p, Text text) { p.data = parse_data(text); }},
      {"--peers", "LIST", "libraries or other kernels to time in turn with each case, or none",
       [](Parsed& p, Text text) {
         p.peers = text == "none" ? std::vector<std::string>{} : split(text, ',');
       }},
      {"--seconds", "S", "GPU time for the timed runs of a case; 0.15 by default",
       [](Parsed& p, Text text) { p.seconds = parse_seconds(text); }},
      {"--no-verify", "", "time results without checking them", sets(&Arguments::verify, false)},
      {"--host-time", "", "time what a call costs the CPU", sets(&Arguments::host_time)},
      {"--explain", "", "print Heddle's plan and each peer's choice", sets(&Arguments::explain)},
      {"--json", "FILE", "write Google Benchmark's JSON", stores(&Arguments::json)},
      {"--csv", "FILE", "write a row for each case and peer", stores(&Arguments::csv)},
      {"--timeout", "S", "give a case up when it overruns by this much; 60 by default",
       [](Parsed& p, Text text) { p.timeout = parse_seconds(text); }},
      {"--in-process", "", "use no worker process, for profilers and debuggers",
       sets(&Arguments::in_process)},
      {"--help", "", "print this", sets(&Arguments::help)},
  };
  return all;
}

void apply(Text word, Parsed& parsed) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  const std::string value = equals == word.npos ? "" : word.substr(equals + 1);
  const auto flag = std::ranges::find(flags(), name, &Flag::name);
  if (flag == flags().end()) throw std::invalid_argument("unknown argument '" + word + "'");
  if (flag->value.empty() ? equals != word.npos : value.empty()) {
    throw std::invalid_argument(name + (flag->value.empty()
                                            ? " takes no value"
                                            : " needs a value: " + name + "=" + flag->value));
  }
  try {
    flag->apply(parsed, value);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(name + ": " + error.what());
  }
}

void append_product(Parsed& parsed) {
  auto& [ms, ns, ks, batches] = parsed.sizes;
  if (std::ranges::all_of(parsed.sizes, &std::vector<Index>::empty)) return;
  if (ms.empty() || ns.empty() || ks.empty()) {
    throw std::invalid_argument("--m, --n and --k are needed together");
  }
  if (batches.empty()) batches = {1};
  const std::size_t count = ms.size() * ns.size() * ks.size() * batches.size();
  if (count > 100000) {
    throw std::invalid_argument("--m, --n, --k and --batch make " + std::to_string(count) +
                                " shapes; the limit is 100000");
  }
  for (const Index m : ms) {
    for (const Index n : ns) {
      for (const Index k : ks) {
        for (const Index batch : batches) parsed.shapes.push_back({{m, n, k, batch}, ""});
      }
    }
  }
}

}  // namespace

Arguments parse_arguments(std::span<const std::string> words) {
  Parsed parsed;
  // --shapes goes last, since it needs --seed and --draws.
  std::vector<std::string> ordered(words.begin(), words.end());
  std::ranges::stable_partition(ordered, [](Text word) { return !word.starts_with("--shapes"); });
  for (const std::string& word : ordered) {
    if (word.starts_with("--benchmark_")) {
      parsed.forwarded.push_back(word);
    } else {
      apply(word, parsed);
    }
  }
  append_product(parsed);
  if (!parsed.json.empty() && parsed.json == parsed.csv) {
    throw std::invalid_argument("--json and --csv name the same file");
  }
  return parsed;
}

std::string usage() {
  std::string lines = "Checks and times Heddle's kernels beside their peers.\n\n";
  for (const Flag& flag : flags()) {
    std::string left = "  " + flag.name + (flag.value.empty() ? "" : "=" + flag.value);
    left.resize(19, ' ');
    lines += left + flag.help + "\n";
  }
  return lines + "\nWorkloads: " + workload_names() +
         ".\nFlags that start with --benchmark_ go to Google Benchmark.\n";
}

}  // namespace heddle::detail::bench
