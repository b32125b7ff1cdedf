#pragma once

#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace townsfolk::bench {

// Polls until `done` holds, and says whether it did in time.
bool wait_until(const std::function<bool()>& done, double timeout_s);

// The path of this build's `townsfolk`.
std::string townsfolk_program();

// A run of a program, which does not outlive this object or this process.
class Process {
 public:
  struct Ending {
    // The exit status, or 128 plus the signal's number if a signal ended the process.
    int status = 0;
    double cpu_s = 0;
    double peak_memory_bytes = 0;
  };

  // Runs townsfolk.
  explicit Process(const std::vector<std::string>& arguments);
  Process(const std::string& program, const std::vector<std::string>& arguments);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void signal(int number);
  bool has_ended();
  // The CPU time so far. Throws once the process has ended.
  double cpu_s() const;
  // Waits for the process to end, and kills it after `timeout_s`.
  Ending wait(double timeout_s);

  // Returns all standard output so far. errors() returns standard error.
  std::string output() const;
  std::string errors() const;

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, CloseFile> output_{std::tmpfile()};
  std::unique_ptr<std::FILE, CloseFile> errors_{std::tmpfile()};
  pid_t pid_ = -1;
  std::optional<Ending> ending_;
};

}  // namespace townsfolk::bench
