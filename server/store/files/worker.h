#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace townsfolk::store {

// Does jobs in order on its own thread, so that the disk never delays the tick.
class Worker {
 public:
  // With `in_line` there is no thread, and post() does the job.
  explicit Worker(bool in_line);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Drops the jobs that have not begun.
  ~Worker();

  void post(std::function<void()> job);
  void wait_until_idle();
  void wait_until_idle(std::chrono::microseconds at_most);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  // The first job stays in the queue while it runs.
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

// Lets the tick's and the network's threads run before the calling thread.
void lower_thread_priority();

}  // namespace townsfolk::store
