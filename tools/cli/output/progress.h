#pragma once

#include <chrono>
#include <string>

namespace townsfolk::cli {

// Shows on standard error the progress of slow work, unless it ends within a second.
class Progress {
 public:
  explicit Progress(std::string label);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double fraction);

 private:
  std::string label_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace townsfolk::cli
