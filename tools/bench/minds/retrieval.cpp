// Retrieval by subject among 10,000 cells: the index against a search of the forest.
#include <vector>

#include "cognition/common/random.h"
#include "cognition/memory/forest_search.h"
#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {
namespace {

constexpr std::uint32_t kStoredCells = 10'000;
constexpr std::uint32_t kSubjects = 4000;
constexpr std::size_t kQueries = 5000;

void measure_retrieval(Report& report) {
  const memory::StoreRules rules{.cells_max = kStoredCells};
  memory::LongTermMemory store;
  Random random(1, 0, purpose("retrieval"));
  std::vector<memory::Topic> topics;
  while (store.cells_used() < kStoredCells) {
    const auto now_s = static_cast<double>(topics.size());
    topics.push_back({{1, random.below(kSubjects)},
                      static_cast<memory::Kind>(random.below(memory::kKindNames.size()))});
    store.store(topics.back(), {}, {now_s, 1, 0.01F}, now_s, rules);
  }
  std::vector<memory::Topic> queries(kQueries);
  for (memory::Topic& query : queries) query = topics[random.below(topics.size())];

  // Each sums the ids that it finds, so that the two can be held against each other.
  const auto ns_each = [&](std::uint64_t& ids, const auto& retrieve) {
    const double ms = time_ms([&] {
      for (const memory::Topic query : queries) ids += retrieve(query);
    });
    return ms * 1e6 / kQueries;
  };
  memory::ForestSearch forest(store);
  std::uint64_t indexed_ids = 0;
  std::uint64_t searched_ids = 0;
  const double all_indexed_ns = ns_each(indexed_ids, [&](memory::Topic query) {
    std::uint64_t ids = 0;
    store.for_each_about(query.subject, [&](const memory::Cell& cell) { ids += cell.id; });
    return ids;
  });
  const double all_searched_ns = ns_each(searched_ids, [&](memory::Topic query) {
    std::uint64_t ids = 0;
    for (const memory::Cell* cell : forest.all_about(query.subject)) ids += cell->id;
    return ids;
  });
  // Here the search may stop at what it finds.
  const double one_indexed_ns =
      ns_each(indexed_ids, [&](memory::Topic query) { return store.find(query)->id; });
  const double one_searched_ns =
      ns_each(searched_ids, [&](memory::Topic query) { return forest.find(query)->id; });

  report.note("retrieval.all_indexed", all_indexed_ns, "ns");
  report.note("retrieval.all_searched", all_searched_ns, "ns");
  report.note("retrieval.one_indexed", one_indexed_ns, "ns");
  report.note("retrieval.one_searched", one_searched_ns, "ns");
  report.at_most("retrieval.disagreements", indexed_ids == searched_ids ? 0 : 1, 0);
  report.at_least("retrieval.all_times_faster", all_searched_ns / all_indexed_ns, 50);
  report.at_least("retrieval.one_times_faster", one_searched_ns / one_indexed_ns, 50);
}

const Part kRetrieval("retrieval", measure_retrieval);

}  // namespace
}  // namespace townsfolk::bench
