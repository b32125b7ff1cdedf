#include "server/stream/helpers.h"

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace townsfolk::stream {
namespace {

struct SharedTasks {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::condition_variable progress;
  std::size_t ended = 0;
};

}  // namespace

void Helpers::share(std::size_t threads, std::size_t task_count,
                    absl::FunctionRef<void(std::size_t, std::size_t)> task) const {
  const auto tasks = std::make_shared<SharedTasks>();
  const auto work = [tasks, task_count, task](std::size_t thread) {
    std::size_t done = 0;
    for (std::size_t index = tasks->next++; index < task_count; index = tasks->next++, ++done) {
      task(thread, index);
    }
    const std::lock_guard lock(tasks->mutex);
    tasks->ended += done;
    tasks->progress.notify_one();
  };
  for (std::size_t thread = 1; thread < threads; ++thread) post([work, thread] { work(thread); });
  work(0);
  std::unique_lock lock(tasks->mutex);
  tasks->progress.wait(lock, [&] { return tasks->ended == task_count; });
}

}  // namespace townsfolk::stream
