// World files, tables of people and tree files. One that is accepted must also run.
#include <algorithm>
#include <set>

#include "server/world/trees/builtin_trees.h"
#include "server/world/trees/lone_tree.h"
#include "server/world/trees/outline.h"
#include "server/world/trees/yaml_writer.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

// Thousands of anything are allowed, and only slow. Longer numbers must be refused at once.
bool asks_for_thousands(std::string_view text) {
  constexpr std::string_view kKey = "count: ";
  for (std::size_t at = text.find(kKey); at != text.npos; at = text.find(kKey, at + 1)) {
    const std::string_view rest = text.substr(at + kKey.size());
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (digits >= 4 && digits <= 7) return true;
  }
  return false;
}

bool run_worlds(std::string_view bytes) {
  if (asks_for_thousands(bytes)) return false;
  for (const std::string name : {"calendar.yaml", "people.csv"}) {
    scratch().write(name, test::read_file("examples/market_town/" + name));
  }
  const world::LoadResult loaded = load_untrained(scratch().write("world.yaml", bytes));
  promise((loaded.world != nullptr) == loaded.diagnostics.ok(), "a refusal gives its cause");
  if (!loaded.world) return false;
  describe_for_clients(*loaded.world);
  live_in(loaded.world, 6);
  return true;
}

std::vector<std::string> world_seeds() {
  std::vector<std::string> seeds = read_folder("tests/fuzz/seeds/worlds");
  const std::set<std::filesystem::path> examples(std::filesystem::directory_iterator("examples"),
                                                 {});
  for (const std::filesystem::path& example : examples) {
    if (exists(example / "world.yaml")) seeds.push_back(test::read_file(example / "world.yaml"));
  }
  return seeds;
}

constexpr std::string_view kWorldOfOneTable = R"(
map: {size: [20, 20]}
places: [{name: well, at: [10, 10]}, {tags: [house], count: 3}]
attributes: {purse: 0, faction: none, sworn: false, stops: {type: int list, value: []}}
schedules: {idler: [{at: "05:00", go: work, do: idle}]}
people: [{from: table.csv, role: idler, own: {work: well}, schedule: idler}]
)";

bool run_tables(std::string_view bytes) {
  scratch().write("table.csv", bytes);
  const world::LoadResult loaded =
      world::load_world(scratch().write("world.yaml", kWorldOfOneTable));
  promise((loaded.world != nullptr) == loaded.diagnostics.ok(), "a refusal gives its cause");
  if (loaded.world && loaded.world->npc_count() < 1000) live_in(loaded.world, 2);
  return loaded.world != nullptr;
}

std::vector<std::string> table_seeds() {
  return {
      "name,role,home,work,purse,stops\nAda,smith,house-2,well,\"[2, 9]\",\"[1, 2]\"\nBo,,house\n",
      "Our people;;\r\n\r\nKey;Count;Speed;Faction;Sworn;Present;# notes\r\n"
      "a;2;1,25;\"the \"\"guild\"\"\";1;;x\r\n"};
}

constexpr std::string_view kWorldOfOneTree = R"(
map: {size: [20, 20]}
places: [{name: well, at: [10, 10], radius: 2, slots: {ring: 1, radius: 1}}]
attributes: {horseshoes: 0}
methods: {Shout: say, Sparks: cue}
people: [{role: smith, count: 2, home: well, schedule: [{at: "05:00", go: well, do: main}]}]
templates:
  main: )";

bool run_trees(std::string_view bytes) {
  const std::string name = bytes.starts_with('<') ? "main.xml" : "main.yaml";
  world::Diagnostics found;
  const behaviour::Definition tree = world::check_lone_tree(scratch().write(name, bytes), found);
  if (!tree.unread) world::outline(tree);
  if (!found.ok()) return false;

  // Under the same name, as a tree may run itself.
  const std::string written = world::write_yaml_tree(tree);
  world::Diagnostics again;
  world::check_lone_tree(scratch().write("main.yaml", written), again);
  promise(again.ok(), "what `tree --yaml` prints can be read:\n" + written + again.text());

  scratch().write(name, bytes);
  const auto file = scratch().write("world.yaml", std::string(kWorldOfOneTree) + name);
  if (const world::LoadResult loaded = world::load_world(file); loaded.world) {
    live_in(loaded.world, 12);
  }
  return true;
}

std::vector<std::string> tree_seeds() {
  std::vector<std::string> seeds = read_folder("tests/fuzz/seeds/trees");
  seeds.push_back(test::read_file("examples/workshop/smith.yaml"));
  seeds.push_back(test::read_file("examples/workshop/exported/apprentice.xml"));
  for (const world::BuiltinTree& tree : world::builtin_trees()) seeds.emplace_back(tree.yaml);
  return seeds;
}

}  // namespace

Target worlds_target() { return {"worlds", true, run_worlds, world_seeds}; }
Target tables_target() { return {"tables", true, run_tables, table_seeds}; }
Target trees_target() { return {"trees", true, run_trees, tree_seeds}; }

}  // namespace townsfolk::fuzz
