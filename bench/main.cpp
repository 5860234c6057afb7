// heddle_bench: checks and times Heddle's kernels beside cuBLASLt's and CUTLASS's.
#include <fstream>
#include <iostream>
#include <set>

#include "printer.hpp"
#include "session.hpp"

namespace {

using namespace heddle::detail::bench;

void list(const std::vector<Case>& cases) {
  for (const Case& chosen : cases) {
    std::cout << chosen.name;
    for (const std::string& peer : chosen.peers) std::cout << " | " << peer;
    std::cout << '\n';
  }
}

void note_absent_peers(const std::vector<Case>& cases) {
  std::set<std::string> absent;
  for (const Case& chosen : cases) absent.insert(chosen.absent.begin(), chosen.absent.end());
  if (absent.empty()) return;
  std::cout << "Peers that are not in this build:";
  for (const std::string& peer : absent) std::cout << ' ' << peer;
  std::cout << '\n';
}

// Leaves what the file holds, in case the other file turns out to be the problem.
void require_writable(const std::string& path) {
  if (!path.empty() && !std::ofstream(path, std::ios::app)) {
    throw std::invalid_argument("cannot write to '" + path + "'");
  }
}

void start_google_benchmark(const Arguments& arguments) {
  std::vector<std::string> words = arguments.forwarded;
  if (!arguments.json.empty()) words.push_back("--benchmark_out=" + arguments.json);
  static std::string program = "heddle_bench";  // Google Benchmark keeps the pointer.
  std::vector<char*> argv{program.data()};
  for (std::string& word : words) argv.push_back(word.data());
  auto argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  benchmark::Initialize(&argc, argv.data());
  if (argc > 1) throw std::invalid_argument(std::string("unknown argument '") + argv[1] + "'");
}

// Returns how many cases failed.
int run_all(const std::vector<Case>& cases, const Arguments& arguments, const std::string& flags) {
  start_google_benchmark(arguments);
  Session session(cases, arguments);
  require_writable(arguments.json);
  require_writable(arguments.csv);
  benchmark::AddCustomContext("machine", session.machine());
  benchmark::AddCustomContext("flags", flags);
  benchmark::AddCustomContext("seed", std::to_string(arguments.draws.seed));
  std::cout << session.machine() << '\n';
  note_absent_peers(cases);

  std::size_t width = 0;
  for (int i = 0; i < std::ssize(cases); ++i) {
    width = std::max(width, cases[i].name.size());
    register_report(cases[i].name, [&session, i] { return session.run(i); });
  }
  std::ofstream csv(arguments.csv);  // Without a name it stays closed, and takes nothing.
  Printer printer(width, arguments.explain, csv);
  benchmark::RunSpecifiedBenchmarks(&printer);
  benchmark::Shutdown();
  if (csv.is_open() && !csv) throw std::runtime_error("could not write all of " + arguments.csv);
  return printer.failures();
}

// The flags that change the figures, to be recorded beside them.
std::string method_of(const std::vector<std::string>& words) {
  std::string flags;
  for (const std::string& word : words) {
    if (word.starts_with("--json") || word.starts_with("--csv")) continue;
    flags += (flags.empty() ? "" : " ") + word;
  }
  return flags;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const Arguments arguments = parse_arguments(words);
  if (arguments.help) {
    std::cout << usage();
    return 0;
  }
  const std::vector<Case> cases = select_cases(catalogue(), arguments);
  if (arguments.list) {
    list(cases);
    return 0;
  }
  return run_all(cases, arguments, method_of(words)) == 0 ? 0 : 1;
} catch (const std::invalid_argument& error) {
  std::cerr << "heddle_bench: " << error.what() << "\nheddle_bench --help lists the flags.\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "heddle_bench: " << error.what() << '\n';
  return 1;
}
