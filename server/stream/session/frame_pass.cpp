#include "server/stream/session/frame_pass.h"

#include <algorithm>
#include <array>
#include <span>

namespace townsfolk::stream {
namespace {

// A thread makes a batch of frames, and then sends them. The kernel's work for a write evicts the
// changes that many frames share from the processor's caches, so the two do not alternate.
constexpr std::size_t kBatchClientsMax = 512;
// With several batches for each thread, the threads end at about the same time.
constexpr std::size_t kBatchesPerThread = 2;
// Waking a thread is worth its cost only if the thread gets this many clients.
constexpr std::size_t kClientsPerThreadMin = 128;

void run_batch(std::span<Turn> turns, FrameMaker& maker, std::int64_t tick_due_us,
               const Sampler* sampler) {
  std::array<std::size_t, kBatchClientsMax + 1> starts{};
  std::array<std::size_t, kBatchClientsMax> sample_bytes{};
  maker.out.clear();
  for (std::size_t row = 0; row < turns.size(); ++row) {
    if (row + 3 < turns.size()) turns[row + 3].session->prefetch();
    if (row + 2 < turns.size()) turns[row + 2].session->prefetch_view();
    if (row + 1 < turns.size()) turns[row + 1].session->prefetch_view_contents();
    sample_bytes[row] = turns[row].session->append_frame(maker, tick_due_us, sampler);
    starts[row + 1] = maker.out.size();
  }
  for (std::size_t row = 0; row < turns.size(); ++row) {
    if (row + 1 < turns.size()) turns[row + 1].session->prefetch_link();
    const auto bytes =
        std::string_view(maker.out).substr(starts[row], starts[row + 1] - starts[row]);
    turns[row].closing = turns[row].session->send(bytes, sample_bytes[row], maker.counters);
  }
}

}  // namespace

void run_frame_pass(SharedState& shared, std::vector<Turn>& turns, std::int64_t tick_due_us,
                    const Sampler* sampler) {
  const auto divide_up = [](std::size_t count, std::size_t by) { return (count + by - 1) / by; };
  const std::size_t threads =
      std::clamp<std::size_t>(turns.size() / kClientsPerThreadMin, 1, shared.makers.size());
  const std::size_t batches =
      std::max(threads * kBatchesPerThread, divide_up(turns.size(), kBatchClientsMax));
  shared.options.helpers.share(threads, batches, [&](std::size_t thread, std::size_t batch) {
    const std::size_t first = turns.size() * batch / batches;
    const std::size_t end = turns.size() * (batch + 1) / batches;
    run_batch(std::span(turns).subspan(first, end - first), shared.makers[thread], tick_due_us,
              sampler);
  });
}

}  // namespace townsfolk::stream
