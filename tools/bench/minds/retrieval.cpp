// The two retrievals that the server makes from long-term memory, each against a scan of a plain
// array of the same cells, at the default size and at a large one.
#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "base/random.h"
#include "cognition/memory/long_term_memory.h"
#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {
namespace {

constexpr std::uint32_t kLargeCells = 10'000;
constexpr std::size_t kQueries = 20'000;
constexpr int kRounds = 5;

struct Timing {
  double ns = std::numeric_limits<double>::infinity();
  // The sum of the ids that were found, which must agree between the two methods.
  std::uint64_t ids = 0;
};

// Gives the best time of a few rounds.
template <typename Retrieve>
Timing time_queries(const std::vector<memory::Topic>& queries, const Retrieve& retrieve) {
  Timing timing;
  for (int round = 0; round < kRounds; ++round) {
    const double ms = time_ms([&] {
      for (const memory::Topic query : queries) timing.ids += retrieve(query);
    });
    timing.ns = std::min(timing.ns, ms * 1e6 / static_cast<double>(queries.size()));
  }
  return timing;
}

// Returns how many times faster the index is.
double compare(Report& report, const std::string& name, Timing indexed, Timing scanned) {
  report.note(name + "_indexed", indexed.ns, "ns");
  report.note(name + "_scanned", scanned.ns, "ns");
  report.note(name + "_ratio", scanned.ns / indexed.ns, "times");
  report.at_most(name + "_disagreements", indexed.ids == scanned.ids ? 0 : 1, 0);
  return scanned.ns / indexed.ns;
}

// Returns how many times faster `find` is than a scan.
double measure_size(Report& report, std::uint32_t cells) {
  const memory::StoreRules rules{.cells_max = cells};
  memory::LongTermMemory store;
  Random random(1, cells, purpose("retrieval"));
  const auto any_topic = [&] {
    return memory::Topic{{1, random.below(1'000'000)},
                         static_cast<memory::Kind>(random.below(memory::kKindNames.size()))};
  };
  for (double now_s = 0; store.cells_used() < cells; ++now_s)
    store.store(any_topic(), {}, {now_s, 1, 0.01F}, now_s, rules);
  std::vector<memory::MemoryCell> plain(store.all().begin(), store.all().end());
  std::ranges::sort(plain, {}, &memory::MemoryCell::id);
  // Half of the queries are for something that is not in the memory, such as a stranger.
  std::vector<memory::Topic> queries(kQueries);
  for (memory::Topic& query : queries)
    query = random.below(2) == 0 ? any_topic() : plain[random.below(cells)].topic();

  const std::string name = "retrieval.cells_" + std::to_string(cells);
  const auto kind_indexed = [&](memory::Topic query) {
    std::uint64_t ids = 0;
    for (const memory::MemoryCell& cell : store.of_kind(query.kind)) ids += cell.id;
    return ids;
  };
  const auto kind_scanned = [&](memory::Topic query) {
    std::uint64_t ids = 0;
    for (const memory::MemoryCell& cell : plain) ids += cell.kind == query.kind ? cell.id : 0;
    return ids;
  };
  compare(report, name + ".kind", time_queries(queries, kind_indexed),
          time_queries(queries, kind_scanned));

  const auto topic_indexed = [&](memory::Topic query) {
    const memory::MemoryCell* cell = store.find(query);
    return cell == nullptr ? 0 : cell->id;
  };
  const auto topic_scanned = [&](memory::Topic query) {
    const auto cell = std::ranges::find_if(plain, [&](const memory::MemoryCell& one) {
      return one.subject_id == query.subject.id && one.subject_sort == query.subject.sort &&
             one.kind == query.kind;
    });
    return cell == plain.end() ? 0 : cell->id;
  };
  return compare(report, name + ".topic", time_queries(queries, topic_indexed),
                 time_queries(queries, topic_scanned));
}

void measure_retrieval(Report& report) {
  measure_size(report, memory::StoreRules{}.cells_max);
  report.at_least("retrieval.one_times_faster", measure_size(report, kLargeCells), 50);
}

const Part kRetrieval("retrieval", measure_retrieval);

}  // namespace
}  // namespace townsfolk::bench
