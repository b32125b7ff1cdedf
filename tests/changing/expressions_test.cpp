#include "server/world/trees/expression_text.h"
#include "tests/changing/worlds.h"

namespace townsfolk::sim {
namespace {

std::string world_with_template(const std::string& tree, int count = 1) {
  return kSmallGround + R"(
calendar: {seasons: {spring: 2d, autumn: 2d}, occasions: {fair: {day: 1}, feast: {day: 2}},
           weather: {chances: {rain: 1, clear: 0}}}
town: {n: 0, queue: []}
attributes: {x: 0, whole: {type: int}, flag: false, three: 3, faction: crown, ticket: 0}
templates: {t: )" +
         tree + "}\npeople: [{role: r, count: " + std::to_string(count) +
         ", schedule: [{at: 0:00, go: market, do: t}]}]\n";
}

std::vector<std::string> logged_by(const std::string& tree, int count = 1) {
  Scene scene(world_with_template(tree, count));
  scene.run_ticks(30);
  std::vector<std::string> lines;
  for (const Scene::Entry& entry : scene.entries(TraceEvent::Kind::kLogged)) {
    lines.push_back(entry.message);
  }
  return lines;
}

std::string value_after(const std::string& statement) {
  const std::string variable = statement.substr(0, statement.find(' '));
  return logged_by("[set: '" + statement + "', log: " + variable + ", rest]").at(0);
}

TEST(Expressions, HaveTheUsualPrecedence) {
  EXPECT_EQ(value_after("$x = 1 + 2 * 3 - 4"), "3");
  EXPECT_EQ(value_after("$x = (1 + 2) * -$three"), "-9");
  EXPECT_EQ(value_after("$x = 10 - 4 - 3"), "3");
  EXPECT_EQ(value_after("$x = -1 % 7 + 17:30"), "23.5");
  EXPECT_EQ(value_after("$flag = true or false and false"), "true");
  EXPECT_EQ(value_after("$flag = not $three == 3 or $three + 1 > 2 * 2"), "false");
}

TEST(Expressions, DivideExactlyUnlessTheTargetIsWhole) {
  EXPECT_EQ(value_after("$x = 1 / 2 * $three"), "1.5");
  EXPECT_EQ(value_after("$whole = 7 / 2 * 2"), "6");
  EXPECT_EQ(value_after("$flag = day() / 2 > 0"), "true");
}

TEST(Expressions, StopAtTheSideThatDecides) {
  EXPECT_EQ(value_after("$flag = $x != 0 and 1 / $x > 0"), "false");
  EXPECT_EQ(value_after("$flag = $x == 0 or 1 / $x > 0"), "true");
}

TEST(Expressions, ReadTheCalendar) {
  EXPECT_THAT(logged_by("[log: day(), log: weekday(), log: season(), log: weather(), rest]"),
              ElementsAre("1", "monday", "spring", "rain"));
  EXPECT_EQ(value_after("$flag = fair and spring and rain and monday"), "true");
  EXPECT_EQ(value_after("$flag = feast or autumn or clear or sunday"), "false");
  EXPECT_EQ(value_after(R"($flag = season() == "spring")"), "true");
}

TEST(Expressions, LeaveDialogueAsItIs) {
  EXPECT_THAT(logged_by("[log: Fish(fresh), log: Sale(2+1), log: $x + 1, log: ($x), rest]"),
              ElementsAre("Fish(fresh)", "Sale(2+1)", "$x + 1", "($x)"));
}

TEST(Expressions, PrintAsTheyRead) {
  for (const char* text : {"$a - ($b - 1) * 2", "not (rain or $a) and -($b + 1) < 3",
                           "$x = ($a < 1) == ($b < 1)", "$a - ($b - $c)"}) {
    EXPECT_EQ(to_text(world::parse_statement(text).value()), text);
  }
}

TEST(Expressions, MistakesGiveTheLineAndTheRemedy) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"rian", "did you mean 'rain'?"},
      {"three > 1", "write $three for a variable"},
      {"$n > 1", "write $town.n"},
      {"$town.m > 1", "there is no town value 'm'"},
      {"$faction and rain", "'and' takes true or false, and this is text"},
      {"$faction + 1 > 2", "'+' takes a number"},
      {"weather() == rain", "write \"rain\" in quotes"},
      {R"(season() == "winter")", "there is no season 'winter'"},
      {"rain && fair", "write 'and' or 'or'"},
      {"1 < $x < 3", "join two comparisons with 'and'"},
      {"(rain or fair", "a ')' is missing"},
      {std::string(17, '(') + "rain" + std::string(17, ')'), "nests more than 16 deep"}};
  for (const auto& [condition, remedy] : mistakes) {
    EXPECT_THAT(problems_of(world_with_template("[if: '" + condition + "', rest]")),
                AllOf(testing::StartsWith("world.yaml:15:"), HasSubstr(remedy)));
  }
}

TEST(Expressions, AGameMayStillBindAMethodNamedDay) {
  Scene scene(world_with_template("[log: day(), rest]") + "methods: {day: 7 * 6}\n");
  scene.run_ticks(2);
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kLogged).at(0).message, "42");
}

TEST(TownValues, EachWriterInATickSeesThoseBeforeIt) {
  EXPECT_THAT(
      logged_by("[set: $town.n = $town.n + 1, set: $ticket = $town.n, log: $ticket, rest]", 5),
      ElementsAre("1", "2", "3", "4", "5"));
  // The town's copy of an attribute behaves in the same way.
  EXPECT_THAT(
      logged_by("[set: $town.ticket = $town.ticket + 1, wait: 1s, log: $town.ticket, rest]", 5),
      AllOf(testing::SizeIs(5), Each("5")));
}

TEST(TownValues, NoIncrementIsLostOnSeveralThreads) {
  Scene scene(world_from(world_with_template("[set: $town.n = $town.n + 1, rest]", 1000)),
              {.threads = 4});
  scene.run_ticks(3);
  EXPECT_EQ(scene.order(orders::get_town("n")).done->values(0).number(), 1000);
}

TEST(TownValues, CreaturesReadAndWriteThem) {
  Scene scene(kSmallGround + R"(
town: {n: 0}
templates: {school: [set: $town.n = $town.n + 1, rest]}
habitats: [{name: sky, medium: air, at: [20, 20], radius: 10}]
species: [{name: pigeon, lives_in: sky, count: 300, lifespan: 100d}]
)");
  scene.run_ticks(100);
  EXPECT_GT(scene.measure("town_value", "n"), 0);
  EXPECT_THAT(scene.notes("tree_failed"), IsEmpty());
  EXPECT_EQ(std::ssize(scene.notes("town_value_changed")), scene.measure("town_value", "n"));
}

TEST(TownValues, OrdersSetAndReadThemWholeOrNotAtAll) {
  Scene scene(world_with_template("[call: 'list_add($town.queue, 4)', rest]"));
  v1::Order two = orders::set_town("n", 5);
  two.MergeFrom(orders::set_town("n", true));
  EXPECT_THAT(scene.order(two).detail, HasSubstr("the town value 'n' cannot hold that"));
  EXPECT_EQ(scene.order(orders::get_town("n")).done->values(0).number(), 0);
  EXPECT_EQ(scene.order(orders::set_town("n", 5)).detail, "");
  EXPECT_EQ(scene.order(orders::get_town("n")).done->values(0).number(), 5);
  EXPECT_EQ(scene.order(orders::get_town("queue")).done->values(0).json(), "[4]");
  EXPECT_THAT(scene.order(orders::get_town("queu")).detail, HasSubstr("did you mean 'queue'?"));
  EXPECT_EQ(scene.order(orders::get_town("weather()")).refusal, orders::Refusal::kNotFound);
  EXPECT_EQ(scene.order(orders::get_attributes(0)).done->values_size(), 6);
  EXPECT_EQ(scene.order(orders::get_attributes(1)).refusal, orders::Refusal::kNotFound);
}

TEST(TownValues, AReloadKeepsWhatWasWrittenAndTakesEditsOfTheRest) {
  const std::string people = "people: [{role: r, schedule: [{at: 0:00, go: green, do: idle}]}]\n";
  const auto first = world_from(kSmallGround + people + "town: {a: 1, b: 1}");
  Scene scene(first);
  scene.order(orders::set_town("a", 5));
  Simulation after(world_from(kSmallGround + people + "town: {c: 0, b: 2, a: 2}", {}, first),
                   {.threads = 1}, scene.town);
  v1::Explanation npc;
  after.explain_modules(0, npc);
  EXPECT_EQ(npc.town_values(0).number(), 5);
  EXPECT_EQ(npc.town_values(1).number(), 2);
}

TEST(Suggestions, AreMadeOnlyWhenANameIsNear) {
  EXPECT_THAT(problems_of(kSmallGround + "weather: rain\ntemplates: {f: [juggle: apples]}"),
              AllOf(HasSubstr("no key 'weather'"), HasSubstr("no node 'juggle'"),
                    Not(HasSubstr("did you mean"))));
  EXPECT_THAT(problems_of(kSmallGround + "calender: {}"), HasSubstr("did you mean 'calendar'?"));
}

}  // namespace
}  // namespace townsfolk::sim
