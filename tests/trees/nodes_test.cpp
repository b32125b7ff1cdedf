#include <absl/strings/str_cat.h>

#include <set>

#include "tests/trees/stage.h"

namespace townsfolk::test {
namespace {

using behaviour::kNever;
using behaviour::Status;
using testing::ElementsAre;

// With the attributes `n` and `x`, and whatever other templates `more` lists.
Stage staged(const std::string& tree, const std::string& more = "") {
  return Stage(absl::StrCat("attributes: {n: {type: int}, x: 0}\ntemplates: {main: ", tree, ", ",
                            more, "}"));
}

struct NodeCase {
  const char* tree;
  std::string statuses;
  const char* deeds;
};

TEST(Nodes, EachGivesItsStatusesAndDeeds) {
  const std::vector<NodeCase> cases = {
      {"[say: a, wait_ticks: 2, say: b]", "RSR", "say a; say b; say a"},
      {"{selector: [fail, say: a, say: b]}", "S", "say a"},
      {"{sequence: [set: $n = 1, say: a], stop_if: $n == 1}", "F", ""},
      {"{if: $n > 0, then: {say: a}, else: [set: $n = 1, say: b]}", "SS", "say b; say a"},
      {"{not: fail}", "S", ""},
      {"{always_fail: {wait_ticks: 2}}", "RF", ""},
      {"{always_run: {say: a}}", "RR", "say a; say a"},
      {"{logged: fail, message: here}", "F", "log here"},
      {"{loop: fail, count: 3}", "RRSR", ""},
      {"{loop: succeed, count: 0}", "F", ""},
      {"{loop: [set: $n = $n + 1, if: $n < 3], until: failure}", "RRF", ""},
      {"{repeat: {say: a}, count: 3}", "S", "say a; say a; say a"},
      {"{repeat: {wait_ticks: 2}, count: 2}", "RRS", ""},
      {"{limit: succeed, count: 2}", "SSFF", ""},
      {"{fail_until: succeed, count: 3}", "FFSF", ""},
      {"{succeed_until: fail, count: 2}", "SFS", ""},
      {"{keep: {say: a}, for: 100ms}", "RRS", "say a; say a; say a"},
      {"{wait: 0}", "F", ""},
      {"{parallel: [say: a, wait_ticks: 2]}", "RSRS", "say a; say a"},
      {"{parallel: [go: spot, wait_ticks: 2], succeed_on: one}", "RS", "go spot; stop"},
      {"{parallel: [succeed, fail], fail_on: all}", "F", ""},
      {"{choose: [{say: a, weight: 0}, say: b]}", "SS", "say b; say b"},
      {"{parallel: [{loop: {set: $n = $n + 1}}, {wait_until: $n == 2, then: {say: a}}]}", "RRR",
       "say a"},
      {"{go: well, before: $n == 1, after: say(\"a\")}", "F", ""},
      {"[face: 90, face: random]", "S", "face 90; face random"},
  };
  for (const NodeCase& each : cases) {
    Stage stage = staged(each.tree);
    EXPECT_EQ(stage.statuses(static_cast<int>(each.statuses.size())), each.statuses) << each.tree;
    EXPECT_EQ(stage.deeds(), each.deeds) << each.tree;
  }
}

TEST(Nodes, ATreeSaysWhatItWaitsFor) {
  Stage stage = staged("{parallel: [wait: 3s, wait: 1s, go: spot, receive: bell]}");
  const behaviour::TickResult first = stage.tick();
  EXPECT_EQ(first.wake_tick, 21);
  EXPECT_EQ(first.signals, behaviour::kArrival | behaviour::kEvent);
  EXPECT_EQ(stage.tick(20).wake_tick, 61);
  EXPECT_EQ(stage.tick(40).wake_tick, kNever);
  EXPECT_EQ(staged("{wait_until: $n == 1}").tick().wake_tick, 2);
  EXPECT_EQ(staged("{rest: , before: {if: $n == 0, phase: update}}").tick().wake_tick, 2);
}

TEST(Nodes, RandomWaitsDependOnTheNpcAndOnNothingElse) {
  const auto wake_of = [](std::uint64_t npc) {
    Stage stage = staged("{wait: [1s, 60s]}");
    stage.npc = npc;
    return stage.tick().wake_tick;
  };
  std::set<std::int64_t> wakes;
  for (std::uint64_t npc = 0; npc < 10; ++npc) wakes.insert(wake_of(npc));
  EXPECT_GT(wakes.size(), 7U);
  EXPECT_GT(*wakes.begin(), 20);
  EXPECT_LE(*wakes.rbegin(), 1201);
  EXPECT_EQ(wake_of(3), wake_of(3));
}

TEST(Nodes, TheBytesAreTheWholeState) {
  const char* tree = "{loop: [say: a, wait: 1s, say: b, {choose: [wait: 1s, wait: 2s]}], count: 9}";
  Stage first = staged(tree);
  first.statuses(30);
  Stage second = staged(tree);
  second.tick(30);
  second.state() = first.state();
  EXPECT_NE(first.deeds(), second.deeds());
  EXPECT_EQ(first.statuses(200), second.statuses(200));
  EXPECT_EQ(first.deeds(), second.deeds());
}

TEST(Nodes, AbortExitsInnermostFirstAndReachesIntoSubtrees) {
  Stage stage = staged("{run: errand, after: log(\"outer\")}",
                       "errand: [{go: spot, after: {do: log(\"inner\"), phase: failure}}]");
  stage.tick();
  EXPECT_THAT(stage.path(), ElementsAre("run \"errand\"", "sequence", "go(\"spot\")"));
  stage.abort();
  EXPECT_EQ(stage.deeds(), "go spot; stop; log inner; log outer");
  EXPECT_THAT(stage.path(), ElementsAre());
}

TEST(Nodes, PriorityAbortsItsBodyForAnotherOrForNone) {
  Stage stage =
      staged("{priority: [{when: $n == 1, then: {go: home}}, {when: $n == 0, then: {go: spot}}]}");
  stage.statuses(2);
  stage.set_attribute("n", 1);
  stage.statuses(2);
  stage.set_attribute("n", 2);
  EXPECT_EQ(stage.statuses(1), "F");
  EXPECT_EQ(stage.deeds(), "go spot; stop; go home; stop");
}

TEST(Nodes, AnEndlessLoopNeverEnds) {
  EXPECT_EQ(staged("{loop: succeed, count: -1, until: failure}").statuses(66'000).find('S'),
            std::string::npos);
}

TEST(Nodes, EndFinishesItsTreeForGoodEvenAfterAWait) {
  Stage stage = staged(
      "[run: inner, say: a, run: outer, say: b]",
      "inner: [wait_ticks: 2, end: success, say: c], outer: {end: failure, outermost: true}");
  EXPECT_EQ(stage.statuses(3), "RFF");
  EXPECT_EQ(stage.tick().wake_tick, kNever);
  EXPECT_EQ(stage.deeds(), "say a");
}

TEST(Nodes, SubtreeArgumentsBindOnEveryEntry) {
  Stage stage = staged("[set: $n = $n + 1, {run: add, with: {amount: $n}}]",
                       "add: {parameters: {amount: 0}, tree: {set: $x = $x + $amount}}");
  stage.statuses(3);
  EXPECT_EQ(stage.attribute("x"), 6);
}

TEST(Nodes, AVariableCanNameTheSubtree) {
  Stage stage = staged("{variables: {next: one}, tree: [run: $next, {set: $next = \"two\"}]}",
                       "one: {say: a}, two: [wait_ticks: 2, say: b]");
  EXPECT_EQ(stage.statuses(3), "SRS");
  EXPECT_EQ(stage.deeds(), "say a; say b");
}

TEST(Nodes, StatesChainWithinATickAndSleepBetween) {
  Stage stage = staged(R"({states: {
      open: {do: {wait: 1s}, after: say("shut"), next: count},
      count: {before: {do: $n = $n + 1}, next: [{to: gone, if: $n == 2}, {to: open, when: always}]},
      gone: {do: {say: bye}, final: true}}})");
  EXPECT_EQ(stage.tick().wake_tick, 21);
  EXPECT_EQ(stage.tick(20).status, Status::kRunning);
  EXPECT_EQ(stage.tick().wake_tick, 41);
  EXPECT_EQ(stage.tick(19).status, Status::kSuccess);
  EXPECT_EQ(stage.deeds(), "say shut; say shut; say bye");
}

TEST(Events, AHandlerInterruptsAWalkWhichThenStartsAfresh) {
  Stage stage = staged("{go: spot, events: {event: bell, run: look}}",
                       "look: {parameters: {arg0: 0}, tree: [set: $x = $arg0, wait_ticks: 2]}");
  EXPECT_FALSE(stage.hear("bell"));
  EXPECT_EQ(stage.tick().signals, behaviour::kArrival | behaviour::kEvent);
  const auto value = behaviour::Value::of_real(4);
  EXPECT_TRUE(stage.hear("bell", {&value, 1}));
  EXPECT_EQ(stage.statuses(2), "RR");
  EXPECT_EQ(stage.deeds(), "go spot; stop; go spot");
  EXPECT_EQ(stage.attribute("x"), 4);
}

TEST(Events, AHandlerThatStaysReplacesTheTree) {
  Stage stage =
      staged("{rest: , after: say(\"left\"), events: {event: fire, run: flee, then: stay}}",
             "flee: {say: run}");
  stage.tick();
  EXPECT_TRUE(stage.hear("fire"));
  EXPECT_EQ(stage.statuses(2), "SS");
  EXPECT_EQ(stage.deeds(), "say left; say run; say run");
}

TEST(Events, ReceiveWakesOnlyForItsOwnEvent) {
  Stage stage = staged("[receive: bell, emit: other]");
  stage.tick();
  EXPECT_FALSE(stage.hear("other"));
  EXPECT_EQ(stage.statuses(1), "R");
  EXPECT_TRUE(stage.hear("bell"));
  EXPECT_EQ(stage.statuses(1), "S");
}

TEST(Values, NumbersKeepToTheirTypes) {
  Stage stage = staged(
      R"({variables: {small: {type: ubyte, value: 250}, f: {type: float, value: 0.1}}, tree: [
      set: $small = $small + 10, if: $small == 4, if: $f == 0.1,
      set: $n = 7 / 2, if: $n == 3, set: $x = 7 / 2, if: $x == 3.5,
      set: $n = 2147483647, set: $n = $n + 1, if: $n == -2147483648,
      set: $n = $n - 1, if: $n > 0, set: $n = -2.9, if: $n >= -2]})");
  EXPECT_EQ(stage.statuses(1), "S");
}

TEST(Values, ListsAndStructsAreValues) {
  Stage stage =
      staged(R"yaml({variables: {l: {type: int list, value: [1, 2]}, p: {a: 1, b: two}}, tree: [
      list_add: [$l, 3.7], list_remove: [$l, 1], set: "$l[0] = $l[1] * 2", if: "$l == [6, 3]",
      if: "list_contains($l, 3)", set: $n = list_length($l),
      set: '$p = {a = $n, b = "x"}', if: '$p == {b = "x", a = 2}', list_clear: $l, if: "$l == []"]})yaml");
  EXPECT_EQ(stage.statuses(1), "S");
}

TEST(Values, TimesOfDayRunAcrossMidnight) {
  Stage night = staged("{between: [sunset+1h, '04:00']}");
  const auto at_hour = [&](double hour) {
    night.day = {hour * 3600, 6 * 3600, 19 * 3600};
    return night.statuses(1);
  };
  EXPECT_EQ(at_hour(19.9) + at_hour(20) + at_hour(0) + at_hour(3.99) + at_hour(4), "FSSSF");
}

TEST(Faults, EachFailsTheTreeOnceAndNamesItsNode) {
  using behaviour::Fault;
  const std::vector<std::pair<const char*, Fault>> cases = {
      {"{repeat: succeed, count: -1}", Fault::kOutOfSteps},
      {"{states: {a: {next: {to: b, when: always}}, b: {next: {to: a, when: always}}}}",
       Fault::kOutOfSteps},
      {"[run: main]", Fault::kTooDeep},
      {"{variables: {t: nothing}, tree: {run: $t}}", Fault::kNoSuchTree},
      {"{variables: {l: [1]}, tree: {set: '$x = $l[1]'}}", Fault::kBadIndex},
      {"{variables: {l: []}, tree: {repeat: {list_add: [$l, 1]}, count: 65}}",
       Fault::kValueTooLarge},
      {"{variables: {who: null}, tree: {set: $who.x = 1}}", Fault::kNoSuchOwner},
      {"{set: $n = 1 / $n}", Fault::kBadArithmetic},
      {"{set: $x = 1 / $x}", Fault::kBadArithmetic},
  };
  for (const auto& [tree, fault] : cases) {
    Stage stage = staged(tree);
    const behaviour::TickResult outcome = stage.tick();
    EXPECT_EQ(outcome.fault, fault) << tree;
    EXPECT_EQ(outcome.status, Status::kFailure) << tree;
    EXPECT_EQ(outcome.wake_tick, kNever) << tree;
    EXPECT_EQ(stage.program().nodes()[outcome.fault_node].line, 2) << tree;
    EXPECT_THAT(stage.path(), ElementsAre()) << tree;
  }
}

TEST(Faults, RecursionThatEndsIsNone) {
  Stage stage = staged("{if: $n < 8, then: [set: $n = $n + 1, wait_ticks: 2, run: main]}");
  EXPECT_EQ(stage.statuses(9), "RRRRRRRRS");
}

}  // namespace
}  // namespace townsfolk::test
