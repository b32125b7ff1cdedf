#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace townsfolk::bench {

// Prints one line a figure, as `NAME.what figure=… target=… ok` or `… short`.
class Report {
 public:
  explicit Report(std::string benchmark) : benchmark_(std::move(benchmark)) {}

  void at_least(std::string_view what, double figure, double target);
  void at_most(std::string_view what, double figure, double target);
  // Prints `figures` in place of `figure=… target=…`.
  void verdict(std::string_view what, std::string_view figures, bool met);
  // A figure with no target, printed on standard error as a comment.
  void note(std::string_view what, double figure, std::string_view unit) const;
  // A target that could not be measured counts as short.
  void unmeasured(std::string_view what, std::string_view reason);

  bool any_short() const { return any_short_; }

 private:
  void judge(std::string_view what, double figure, double target, bool met);

  std::string benchmark_;
  bool any_short_ = false;
};

// A part of a benchmark. Define one at namespace scope; `bench/NAME [PART...]` runs it.
struct Part {
  Part(const char* name, void (*run)(Report&)) noexcept;
};

// The folder of public maps and worlds: $TOWNSFOLK_SHARED, or ../shared.
std::filesystem::path shared_folder();

template <typename Work>
double time_ms(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  std::forward<Work>(work)();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace townsfolk::bench
