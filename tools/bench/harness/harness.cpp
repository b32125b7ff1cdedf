#include "tools/bench/harness/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

namespace townsfolk::bench {
namespace {

using Parts = std::map<std::string, void (*)(Report&)>;

Parts& parts() {
  static Parts registered;
  return registered;
}

int run_parts(const std::string& benchmark, const std::vector<std::string>& wanted) {
  for (const std::string& name : wanted) {
    if (parts().contains(name)) continue;
    fmt::print(stderr, "{} has no part '{}'. Its parts:\n", benchmark, name);
    for (const auto& [known, run] : parts()) fmt::print(stderr, "  {}\n", known);
    return 2;
  }
  Report report(benchmark);
  for (const auto& [name, run] : parts()) {
    if (!wanted.empty() && std::ranges::find(wanted, name) == wanted.end()) continue;
    fmt::print(stderr, "# {}: {}\n", benchmark, name);
    try {
      run(report);
    } catch (const std::exception& error) {
      report.unmeasured(name, error.what());
    }
  }
  return report.any_short() ? 1 : 0;
}

}  // namespace

Part::Part(const char* name, void (*run)(Report&)) noexcept { parts()[name] = run; }

void Report::at_least(std::string_view what, double figure, double target) {
  judge(what, figure, target, figure >= target);
}

void Report::at_most(std::string_view what, double figure, double target) {
  judge(what, figure, target, figure <= target);
}

void Report::note(std::string_view what, double figure, std::string_view unit) const {
  fmt::print(stderr, "#   {}.{} {:.5g} {}\n", benchmark_, what, figure, unit);
}

void Report::unmeasured(std::string_view what, std::string_view reason) {
  fmt::print(stderr, "#   {}.{}: {}\n", benchmark_, what, reason);
  verdict(what, "figure=none target=measured", false);
}

void Report::judge(std::string_view what, double figure, double target, bool met) {
  verdict(what, fmt::format("figure={:.5g} target={:.5g}", figure, target), met);
}

void Report::verdict(std::string_view what, std::string_view figures, bool met) {
  fmt::print("{}.{} {} {}\n", benchmark_, what, figures, met ? "ok" : "short");
  std::fflush(stdout);
  any_short_ |= !met;
}

std::filesystem::path shared_folder() {
  const char* folder = std::getenv("TOWNSFOLK_SHARED");
  return std::filesystem::absolute(folder != nullptr ? folder : "../shared");
}

}  // namespace townsfolk::bench

int main(int argc, char** argv) {
  return townsfolk::bench::run_parts(std::filesystem::path(argv[0]).filename(),
                                     {argv + 1, argv + argc});
}
