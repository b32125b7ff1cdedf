#include "tools/bench/processes/process.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <ctime>
#include <limits>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace townsfolk::bench {
namespace {

// Reads without moving the offset, which the child shares.
std::string contents_of(std::FILE* file) {
  std::string text;
  std::string piece(4096, '\0');
  while (true) {
    const ssize_t count = pread(fileno(file), piece.data(), piece.size(), std::ssize(text));
    if (count <= 0) return text;
    text.append(piece, 0, count);
  }
}

double seconds_of(timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

}  // namespace

bool wait_until(const std::function<bool()>& done, double timeout_s) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

std::string townsfolk_program() { return TOWNSFOLK_PROGRAM; }

Process::Process(const std::vector<std::string>& arguments)
    : Process(townsfolk_program(), arguments) {}

Process::Process(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = arguments;
  words.insert(words.begin(), program);
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) argv[index] = words[index].data();
  pid_ = output_ && errors_ ? fork() : -1;
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + program);
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(fileno(output_.get()), STDOUT_FILENO);
  dup2(fileno(errors_.get()), STDERR_FILENO);
  execvp(argv[0], argv.data());
  _exit(127);
}

Process::~Process() { wait(0); }

void Process::signal(int number) {
  if (!has_ended()) kill(pid_, number);
}

bool Process::has_ended() {
  int status = 0;
  rusage usage{};
  if (!ending_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    ending_ = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
               seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), usage.ru_maxrss * 1024.0};
  }
  return ending_.has_value();
}

double Process::cpu_s() const {
  clockid_t clock_id = 0;
  timespec time{};
  if (ending_ || clock_getcpuclockid(pid_, &clock_id) != 0 || clock_gettime(clock_id, &time) != 0) {
    throw std::runtime_error("a process ended while it was measured:\n" + errors());
  }
  return time.tv_sec + time.tv_nsec / 1e9;
}

Process::Ending Process::wait(double timeout_s) {
  const auto ended = [this] { return has_ended(); };
  if (!wait_until(ended, timeout_s)) {
    signal(SIGKILL);
    wait_until(ended, std::numeric_limits<float>::max());
  }
  return *ending_;
}

std::string Process::output() const { return contents_of(output_.get()); }
std::string Process::errors() const { return contents_of(errors_.get()); }

}  // namespace townsfolk::bench
