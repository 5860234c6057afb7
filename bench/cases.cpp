#include "cases.hpp"

#include <regex.h>

#include <algorithm>
#include <stdexcept>

namespace heddle::detail::bench {
namespace {

// POSIX's regular expressions compile in a fraction of the time that <regex> takes.
class Filter {
 public:
  explicit Filter(const std::string& pattern) {
    if (regcomp(&regex_, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
      throw std::invalid_argument("--filter: '" + pattern + "' is not a regular expression");
    }
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { regfree(&regex_); }

  [[nodiscard]] bool matches(const std::string& name) const {
    return regexec(&regex_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t regex_{};
};

void require_peers(const Catalogue& catalogue, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (catalogue.peers.contains(name)) continue;
    std::string message = "--peers: '" + name + "' is not in this build, which has";
    for (const auto& [known, make] : catalogue.peers) message += " " + known;
    throw std::invalid_argument(message);
  }
}

// All that the cases of one kernel have in common.
Case common_to(const Kernel& kernel, const Catalogue& catalogue, const Arguments& arguments) {
  Case common{kernel.name, &kernel, {}, {}, {}, kernel.options};
  common.options.data = arguments.data.value_or(kernel.options.data);
  common.options.seconds = arguments.seconds;
  common.options.verify = arguments.verify;
  common.options.host_time = arguments.host_time || kernel.options.host_time;
  for (const std::string& peer : arguments.peers.value_or(split(kernel.peers, ','))) {
    if (peer.empty() || peer == kernel.name) continue;
    (catalogue.peers.contains(peer) ? common.peers : common.absent).push_back(peer);
  }
  return common;
}

}  // namespace

std::vector<Case> select_cases(const Catalogue& catalogue, const Arguments& arguments) {
  const Filter filter(arguments.filter);
  if (arguments.peers) require_peers(catalogue, *arguments.peers);
  std::vector<Case> cases;
  for (const Kernel& kernel : catalogue.kernels) {
    Case next = common_to(kernel, catalogue, arguments);
    for (const Shape& shape : arguments.shapes.empty()
                                  ? parse_shapes(kernel.shapes, arguments.draws)
                                  : arguments.shapes) {
      next.name =
          kernel.name + ":" + (shape.set.empty() ? "" : shape.set + ":") + shape_of(shape.problem);
      next.problem = shape.problem;
      if (filter.matches(next.name)) cases.push_back(next);
    }
  }
  if (cases.empty()) {
    throw std::invalid_argument("no case matches '" + arguments.filter +
                                "'; --list shows them all");
  }
  return cases;
}

}  // namespace heddle::detail::bench
