#include <set>

#include "server/world/file/sources.h"
#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

const std::string kTableTown = kSmallGround + R"(
attributes: {purse: 10, faction: none, brave: false, rank: {type: int}}
schedules: {worker: [{at: 6:00, go: work, do: idle}, {at: sunset, go: home, do: sleep}]}
people: [{from: story.csv, role: smith, schedule: worker, own: {work: workshop}, start: {rank: 2}}]
)";

constexpr const char* kCleanSheet = R"(name,role,home,work,faction,purse,brave,speed
Otto,,house-1,forge,crown,1234.5,true,1.25
"Věra, the Elder",weaver,house-2,mill,,0.5,false,
阿明,weaver,house,,"the ""Guild""",,,
)";

// All that the table decides, as text.
std::string described(const std::string& sheet) {
  const auto world = world_from(kTableTown, {{"story.csv", sheet}});
  const Simulation town(world, {.threads = 1});
  std::string text;
  for (const proto::NpcId id : world->living_npcs()) {
    const Explanation npc = town.explain(id);
    text += fmt::format("{}|{}|{}|{}|{}", npc.name, npc.role, npc.home, npc.status,
                        world->group_of(id).speed_m_s);
    for (const auto& [name, value] : attributes_of(town, id)) text += "|" + value;
    text += "\n";
  }
  return text;
}

TEST(PeopleTables, EachRowIsAnNpcWithTheEntrysDefaults) {
  EXPECT_THAT(
      described(kCleanSheet),
      testing::MatchesRegex("Otto.smith.house-1.idle at forge.1.25.true.crown.1234.5.2\n"
                            "Věra, the Elder.weaver.house-2.idle at mill.1.34.false.none.0.5.2\n"
                            "阿明.weaver.house-..idle at .*.1.34.false.the \"Guild\".10.2\n"));
}

TEST(PeopleTables, ASheetAsPeopleSaveItGivesTheSameTown) {
  const std::string clean = described(kCleanSheet);
  const std::string european =
      "\xef\xbb\xbfPeople of the town, 2nd draft;;;;;;;;\r\n;;;;;;;;\r\n"
      "Name;ROLE; Home ;Work;Faction;Purse;Brave;Speed;# notes;;\r\n"
      "Otto;;house-1;forge;crown;1.234,5;TRUE;1,25;\"two\r\nlines\"\r\n;;;;;;;;\r\n\r\n"
      "Věra, the Elder ;weaver;house-2;mill;;0,50;0;;\r\n"
      "阿明;weaver;house;;\"the \"\"Guild\"\"\";;;";
  EXPECT_EQ(described(european), clean);
  EXPECT_EQ(described("sep=;\n" + european.substr(3)), clean);
  EXPECT_EQ(described(absl::StrReplaceAll(european, {{";", "\t"}, {"\r\n", "\r"}})), clean);
  EXPECT_EQ(described(absl::StrReplaceAll(kCleanSheet, {{"1234.5", "\"1,234.50\""}})), clean);
  EXPECT_EQ(described(absl::StrReplaceAll(kCleanSheet, {{"1234.5", "1 234.5"}})), clean);
}

TEST(PeopleTables, AnAmbiguousOrWrongCellGivesItsRowAndColumn) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"name;home;purse\nA;house;1,500",
       "2:3: row 2, column 'purse': '1,500' may mean 1500 or 1.500"},
      {"name,home,purse\n\nA,house,1,5", "3:4: row 3, column 4 has '5' and no heading"},
      {"name,home,pursee\nA,house,3", "1:3: the column 'pursee' is not a key or an attribute"},
      {"name,home,Name\nA,house,B", "1:3: columns 1 and 3 are both 'name'"},
      {"name,home,purse\nA,house,lots", "2:3: 'purse' takes a number, and 'lots' is none; write"},
      {"name;home;purse\nA;house;[0,5, 2,5]", "2:3: row 2, column 'purse': '[0,5, 2,5]' is not"},
      {"name;home;purse\nA;house;[0,5,2,5]", "2:3: row 2, column 'purse': '[0,5,2,5]' is not"},
      {"name,home,purse\nA,house,\"[1,000, 2,000]\"", "2:3: row 2, column 'purse': '[1,000, 2"},
      {"name,home,purse\nA,house,\"[1,500,2,500]\"", "2:3: row 2, column 'purse': '[1,500,2"},
      {"name;home;rank\nA;house;[1.000, 2.000]", "2:3: row 2, column 'rank': '[1.000, 2.000]'"},
      {"name,home,rank\nA,house,1.000", "2:3: row 2, column 'rank': '1.000' may mean"},
      {"name;home;rank;purse\nA;house;1,000;2,5", "2:3: row 2, column 'rank': '1,000' may mean"},
      {"name,home,wrok\nA,house,mill", "1:3: the column 'wrok' names places, and nothing has"},
      {"name,home\nA,House-1",
       "2:2: no place has the name or tag 'House-1'; did you mean 'house-1'"},
      {"name,home\nA,\"house\nB,\"house\"", "2:2: row 2, column 2 has a quote"},
      {"name,home,rank\nA,house,1.5", "2:3: 'rank' has the type int"},
      {"name,home\nA,house-7", "2:2: there is no place 'house-7'"},
      {"name,home,work\nA,house,froge", "2:3: no place has the name or tag 'froge'"},
      {"name,home\nA,house\nA,house", "3:1: 'A' is also named on line 2"},
      {"name,home\nA,\"house\nB,house", "2:2: row 2, column 2 has a quote"},
      {"name,home\nV\xec"
       "ra,house",
       "2:1: row 2, column 1 is not UTF-8"},
      {"name\nA", "2:1: the row on line 12 of world.yaml sends these people home"},
      {"Otto,house\nAda,house", "1:1: no row of this table is a header"},
      {"PK\3\4", "1:1: this is a workbook"}};
  for (const auto& [sheet, error] : mistakes) {
    EXPECT_THAT(problems_of(kTableTown, {{"story.csv", sheet}}),
                testing::StartsWith("story.csv:" + error));
  }
  EXPECT_THAT(described("name;home;purse\nA;house;1,500\nB;house;2,5"), HasSubstr("|1.5|"));
}

TEST(PeopleTables, CellsAreReadByTheTypeOfTheirColumn) {
  EXPECT_THAT(described("name,home,rank\nA,house,\"1,200\""), HasSubstr("|1200\n"));
  EXPECT_THAT(described("name;home;rank\nA;house;1.000\nB;house;1.200"), HasSubstr("|1000\n"));
  EXPECT_THAT(described("name;home;rank\nA;house;[7,7]"), HasSubstr("|7\n"));
  EXPECT_THAT(described("name,home,rank\nA,house,\"[7,7,7]\""), HasSubstr("|7\n"));
  EXPECT_THAT(described("name;home;faction;count\nA;house;[crown, guild];6"),
              AllOf(HasSubstr("|crown|"), HasSubstr("|guild|"), Not(HasSubstr("["))));
  EXPECT_THAT(described("name;home;faction\nA;house;[old] guard"), HasSubstr("|[old] guard|"));
  EXPECT_EQ(described("name,home,present\nA,house,TRUE\nB,house,0"),
            described("name,home,present\nA,house,true\nB,house,false"));
}

TEST(PeopleTables, TitlesRepeatedHeadersAndBareQuotesAreNotPeople) {
  const std::string clean = described("name,home\nA,house\nB,house");
  EXPECT_EQ(described("name,home\nA,house\nName,Home\nB,house"), clean);
  EXPECT_EQ(described("People of \"Eel\"\nname,home,# notes\nA,house,6\" tall\nB,house,x\""),
            clean);
  const std::string housed = absl::StrReplaceAll(kTableTown, {{"role:", "home: house, role:"}});
  const auto world = world_from(housed, {{"story.csv", "Faction\n\nname\nA\nB"}});
  EXPECT_EQ(world->npc_count(), 2U);
  EXPECT_EQ(world->find_npc("B"), 1U);
}

TEST(PeopleTables, AColumnOfPlacesNeedsSomethingThatGoesThere) {
  const std::string housed = absl::StrReplaceAll(kTableTown, {{"role:", "home: house, role:"}});
  EXPECT_THAT(problems_of(housed, {{"story.csv", "name,Hoem\nA,house-3"}}),
              HasSubstr("did you mean 'home'?"));
  const Files pub = {{"story.csv", "name,pub\nA,green"}};
  for (const std::string use :
       {"overrides: [{name: o, when: $brave, go: pub, do: idle}]", "templates: {t: [go: pub]}"}) {
    EXPECT_EQ(problems_of(housed + use, pub), "") << use;
  }
  EXPECT_THAT(problems_of(housed, {{"story.csv", "name,pub\nA,green\nB,fishing"}}),
              AllOf(HasSubstr("'fishing'"), Not(HasSubstr("'work'"))));
}

TEST(PeopleTables, DefaultsAreCheckedEvenIfEveryRowReplacesThem) {
  const auto problems = [](const std::string& defaults) {
    return problems_of(kSmallGround + R"(attributes: {purse: 1, joy: {range: [0, 9]}}
schedules: {s: [{at: 0:00, go: home, do: idle}]}
people: [{from: a.csv, )" + defaults +
                           "}]",
                       {{"a.csv", "role,home,speed,purse,joy,schedule\nr,house,1,1,1,s"}});
  };
  EXPECT_EQ(problems("home: house-2, speed: 2, start: {purse: 3, joy: 3}, schedule: s"), "");
  for (const std::string wrong : {"home: hose", "home: house-9", "speed: 99", "start: {purse: x}",
                                  "start: {joy: 10}", "schedule: t"}) {
    EXPECT_THAT(problems(wrong), testing::StartsWith("world.yaml:12:")) << wrong;
  }
}

TEST(PeopleTables, ScalingDownKeepsTheNumberedPlacesThatRowsName) {
  const test::ScratchFolder folder;
  folder.write("story.csv", "name,home,count\nA,house-5,\nB,house,99");
  const auto loaded = world::load_world(folder.write("world.yaml", kTableTown), {.npcs = 2});
  ASSERT_EQ(loaded.diagnostics.text(), "");
  EXPECT_EQ(loaded.world->places[loaded.world->homes[0]].name, "house-5");
  EXPECT_EQ(loaded.world->places.size(), 10U);
}

TEST(PeopleTables, TooManyTextsGiveOneErrorThatNamesTheTable) {
  std::string sheet = "home,faction\n";
  for (int row = 0; row < 66'000; ++row) sheet += fmt::format("house,t{}\n", row);
  EXPECT_THAT(problems_of(kTableTown, {{"story.csv", sheet}}),
              testing::MatchesRegex("[^\n]*the column 'faction' of 'story.csv' takes[^\n]*\n"));
}

TEST(OwnPlaces, ANameThatIsTakenGivesOneError) {
  EXPECT_THAT(problems_of(kSmallGround + R"(schedules: {s: [{at: 0:00, go: home, do: idle}]}
people: [{role: a, home: house, schedule: s}, {role: b, home: house, own: {home: mill}, schedule: s}])"),
              testing::MatchesRegex("[^\n]*already leads elsewhere[^\n]*\n"));
}

TEST(PeopleTables, RowsKeepTheirNpcsWhenTheSheetIsSorted) {
  const auto first = world_from(kTableTown, {{"story.csv", "name,home\nA,house\nB,house"}});
  const auto second =
      world_from(kTableTown, {{"story.csv", "name,home\nNew,house\nB,house\nA,house"}}, first);
  EXPECT_EQ(second->find_npc("A"), 0U);
  EXPECT_EQ(second->find_npc("B"), 1U);
  EXPECT_EQ(second->find_npc("New"), 2U);
}

TEST(StartValues, AreRangesChoicesOrValuesOfAnyType) {
  const Scene scene(kSmallGround + R"(
attributes: {a: 0, b: 0, c: 0, d: 0, e: 0, f: 0, g: 0, h: 0, purse: 0, share: 0, faction: none,
             brave: false, bag: [], energy: {range: [0, 9]}}
people:
  - {role: r, count: 200, schedule: [{at: 0:00, go: market, do: idle}],
     start: {purse: [2, 4], share: [0.0, 1], faction: [crown, guild], brave: true, bag: [1, 2],
             a: [1, 5, 9], energy: 7}})");
  std::map<std::string, std::set<std::string>> seen;
  for (proto::NpcId npc = 0; npc < 200; ++npc) {
    for (const auto& [name, value] : attributes_of(scene.town, npc)) seen[name].insert(value);
  }
  EXPECT_THAT(seen["purse"], ElementsAre("2", "3", "4"));
  EXPECT_EQ(seen["share"].size(), 200U);
  EXPECT_THAT(seen["faction"], ElementsAre("crown", "guild"));
  EXPECT_THAT(seen["brave"], ElementsAre("true"));
  EXPECT_THAT(seen["bag"], ElementsAre("[1,2]"));
  EXPECT_THAT(seen["a"], ElementsAre("1", "5", "9"));
  EXPECT_THAT(seen["energy"], ElementsAre("7"));
}

TEST(OwnPlaces, AreSharedOutWithinCapacityAndOutlastAnEdit) {
  const auto text = [](const std::string& before) {
    return kSmallGround + "schedules: {s: [{at: 0:00, go: work, do: idle}]}\npeople: [" + before +
           "{role: r, count: 5, own: {work: workshop}, schedule: s}]";
  };
  const auto first = world_from(text(""));
  const Scene scene(first);
  EXPECT_THAT(count_with_status(scene.town, "idle at forge"), testing::AnyOf(2, 3));
  Simulation after(world_from(text("{role: new, count: 2, own: {work: workshop}, schedule: s}, "
                                   "{role: miller, own: {work: mill}, schedule: s}, "),
                              {}, first),
                   {.threads = 1}, scene.town);
  for (proto::NpcId npc = 0; npc < 5; ++npc) {
    EXPECT_EQ(after.explain(npc).own_places, scene.town.explain(npc).own_places);
  }
  EXPECT_EQ(count_with_status(after, "idle at forge"), 4);
  EXPECT_EQ(count_with_status(after, "idle at mill"), 4);
  EXPECT_THAT(problems_of(text("{role: new, count: 4, own: {work: workshop}, schedule: s}, ")),
              HasSubstr("more people have 'workshop' as their 'work' than fit"));
  EXPECT_THAT(problems_of(text("{role: new, schedule: s}, ")), HasSubstr("to their own 'work'"));
}

const Files kIncludedFiles = {
    {"parts/a.yaml",
     "places: [{name: well, at: [5, 5]}]\ncalendar: {occasions: {fair: {day: 2}}}\n"
     "templates: {draw: trees/draw.yaml}\ninclude: ../shared.yaml"},
    {"parts/b.yaml", "people: [{from: folk.csv, schedule: day}]\ninclude: ../shared.yaml"},
    {"parts/town.test.yaml", "tests: []"},
    {"parts/folk.csv", "name,role\nAda,smith"},
    {"parts/trees/draw.yaml", "format: 1\ntree: [rest]"},
    {"shared.yaml", "format: 1\nschedules: {day: [{at: 0:00, go: well, do: draw}]}"}};
const std::string kIncluding = kSmallGround + R"(format: 1
include: parts
calendar: {occasions: {feast: {day: 3}}}
people: [{role: r, schedule: day}]
)";

TEST(Includes, ListsAreAppendedAndMapsMergedAndASaveHoldsThemAll) {
  const auto world = world_from(kIncluding, kIncludedFiles);
  // The folder is gone by now.
  const world::LoadResult again = world::load_world(*world->sources);
  ASSERT_EQ(again.diagnostics.text(), "");
  for (const auto& loaded : {world, again.world}) {
    EXPECT_EQ(loaded->find_npc("Ada"), 1U);
    EXPECT_EQ(loaded->calendar.occasions.size(), 2U);
    EXPECT_EQ(count_with_status(Simulation(loaded, {.threads = 1}), "draw at well"), 2);
  }
}

TEST(Includes, ANewFileInAFolderOrAnEditedTableIsAChange) {
  const test::ScratchFolder folder;
  for (const auto& [name, bytes] : kIncludedFiles) folder.write(name, bytes);
  const std::filesystem::path file = folder.write("world.yaml", kIncluding);
  const auto world = world::load_world(file).world;
  EXPECT_TRUE(are_current(*world->sources, file, {}));
  EXPECT_THAT(world->files,
              testing::IsSupersetOf({folder.path() / "parts/folk.csv", folder.path() / "parts/."}));
  std::filesystem::remove(folder.write("parts/c.yaml", "name: Other"));
  EXPECT_TRUE(are_current(*world->sources, file, {}));
  folder.write("parts/c.yaml", "name: Other");
  EXPECT_FALSE(are_current(*world->sources, file, {}));
}

TEST(Includes, MistakesNameTheirOwnFiles) {
  const auto problems = [](const std::string& more) {
    Files files = kIncludedFiles;
    files["parts/c.yaml"] = "# More\n" + more;
    return problems_of(kIncluding, files);
  };
  EXPECT_THAT(problems("calendar: {occasions: {fair: {day: 4}}}"),
              HasSubstr("parts/c.yaml:2:24: 'fair' is also given on line 2 of parts/a.yaml"));
  EXPECT_THAT(problems("places: [{name: market, at: [3, 3]}]"),
              HasSubstr("parts/c.yaml:2:17: the place on line 5 of world.yaml is also named"));
  EXPECT_THAT(problems("templates: {t: [if: $nobody > 1]}"),
              HasSubstr("parts/c.yaml:2:21: there is no variable"));
  EXPECT_THAT(problems("include: ../world.yaml"),
              HasSubstr("parts/c.yaml:2:10: these files include each other in a circle: "
                        "'world.yaml' includes 'c.yaml' includes 'world.yaml'"));
  EXPECT_THAT(problems("include: gone.yaml"), HasSubstr("there is no file or folder"));
}

}  // namespace
}  // namespace townsfolk::sim
