// How the time to load a table of people grows with its rows.
#include <fmt/format.h>

#include "tools/bench/changing/town_files.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/turns/turns.h"

namespace townsfolk::bench {
namespace {

// The map is open ground, so that nearly all of the time goes to the table.
constexpr const char* kTableWorld = R"(
map: {size: [1500, 1500]}
attributes: {purse: 10, faction: none}
places:
  - {tags: [house], count: 500, radius: 2, indoors: true}
  - {tags: [workshop], count: 100, radius: 30}
schedules:
  worker: [{at: "08:00", go: work, do: stroll}, {at: "20:00", go: home, do: sleep}]
people: [{from: people.csv, schedule: worker}]
)";

std::string table_of(int rows) {
  std::string text = "Name;Role;Home;Work;Purse;Faction\r\n";
  for (int row = 0; row < rows; ++row) {
    text += fmt::format("Person {};trade-{};house-{};workshop;{},5;guild-{}\r\n", row, row % 40,
                        row % 500 + 1, row % 97, row % 7);
  }
  return text;
}

void load_tables(Report& report) {
  const TownFiles files({.world_text = kTableWorld});
  const auto turn_of = [&](int rows) {
    return [&files, text = table_of(rows)] {
      files.write("people.csv", text);
      const double start_ms = processor_ms();
      const auto world = files.load();
      return Costs{{"load", processor_ms() - start_ms}};
    };
  };
  for (const int rows : {2'000, 20'000}) {
    const Comparison load =
        compare_in_turns(5, turn_of(rows), turn_of(10 * rows), [](int) {}).at("load");
    report.note(fmt::format("tables.load_{}", rows), load.old_median, "ms");
    report.note(fmt::format("tables.load_{}", 10 * rows), load.new_median, "ms");
    report.at_most(fmt::format("tables.growth_from_{}", rows), load.ratio, 12);
  }
}

const Part kTables("tables", load_tables);

}  // namespace
}  // namespace townsfolk::bench
