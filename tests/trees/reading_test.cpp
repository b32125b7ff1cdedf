#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "base/random.h"
#include "cognition/behaviour/vocabulary.h"
#include "server/world/trees/behaviac_meta.h"
#include "server/world/trees/lone_tree.h"
#include "server/world/trees/outline.h"
#include "server/world/trees/yaml_writer.h"
#include "tests/trees/stage.h"

namespace townsfolk::test {
namespace {

using testing::HasSubstr;

Stage exported(const std::string& root, const std::string& more_world = "",
               const std::string& pars = "") {
  return Stage("templates: {main: main.xml}\n" + more_world,
               {{"main.xml", behaviac_export(root, pars)}});
}

std::string xml_action(const std::string& call, const std::string& result = "BT_SUCCESS") {
  return xml_node("Action",
                  absl::StrCat("Method='Self.Npc::", call, "'|ResultOption='", result, "'"));
}

TEST(YamlMistakes, EachNamesItsPlaceAndItsRemedy) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"{sequense: []}", "world.yaml:1:20: there is no node 'sequense'; did you mean 'sequence'"},
      {"{say: a, play: b}", "1:28: 'say' and 'play' are two nodes"},
      {"{loop: rest, cont: 2}", "did you mean 'count'"},
      {"{wait: 5}", "a duration with its unit"},
      {"{go: wel}", "no place or tag 'wel' to go to; did you mean 'well'"},
      {"{go: {to: spot, pace: 9}}", "'pace' of 'go' must be from 0.1 to 4"},
      {"go", "'to' of 'go' is missing"},
      {"{face: plaer}", "did you mean 'player'"},
      {"{if: count > 1}", "write $count for a variable"},
      {"{if: $count > 1}", "there is no variable or attribute 'count'"},
      {"{if: 'go(\"spot\")'}", "'go' takes time"},
      {"{variables: {n: 0}, tree: {if: $n = 1}}", "a condition cannot assign"},
      {"{variables: {n: 0}, tree: {set: $n = \"a\"}}",
       "wrong type: $n takes a number, and this is text"},
      {"{variables: {n: 0}, tree: {if: 1 < $n < 3}}", "join two comparisons with 'and'"},
      {"{variables: {n: {type: itn}}, tree: rest}", "did you mean 'int'"},
      {"{run: nothing}", "the subtree 'nothing' is missing"},
      {"{run: greet, with: {lime: a}}", "did you mean 'line'"},
      {"{states: {a: {next: b}}}", "there is no state 'b'"},
      {"{between: [dusky, noon]}", "is not a time of day"},
      {"{format: 2, tree: rest}", "reads format 1; upgrade"},
      {"gone.yaml", "there is no file"},
  };
  for (const auto& [tree, expected] : cases) {
    EXPECT_THAT(Stage(Stage::world_of(tree)).problems(), HasSubstr(expected));
  }
  EXPECT_THAT(Stage(Stage::world_of("a.yaml"), {{"a.yaml", "tree: rest"}}).problems(),
              HasSubstr("a.yaml:1:1: 'format' is missing"));
}

TEST(YamlMistakes, ATreeThatDoublesAtEveryLevelIsRefusedQuickly) {
  std::string world = "templates:\n  t0: rest\n";
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&world, "  t", i, ": [run: t", i - 1, ", run: t", i - 1, "]\n");
  }
  EXPECT_THAT(Stage(world).problems(), HasSubstr("more than 4000 nodes"));
}

TEST(YamlMistakes, AnUnclosedQuoteInATreeFileIsReportedWhereItOpens) {
  const Stage stage(Stage::world_of("a.yaml"),
                    {{"a.yaml", "format: 1\ntree:\n  - say: 'Tis late\n  - play: yawn\n"}});
  EXPECT_THAT(stage.problems(), HasSubstr("a.yaml:3:10: this quote is never closed"));
}

TEST(YamlText, OnlyAWholeVariableOrCallIsAnExpression) {
  Stage stage(Stage::world_of("[say: $5 a fish, say: Fish (fresh), say: $3]"));
  stage.tick();
  EXPECT_EQ(stage.deeds(), "say $5 a fish; say Fish (fresh); say $3");
}

TEST(ExportMistakes, EachNamesItsFileLineAndCause) {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {xml_node("Sequense"), "main.xml:3:1: there is no node 'Sequense'; did you mean 'Sequence'"},
      {xml_node("Wait", "Time='const float soon'"),
       "main.xml:3:27: cannot read 'const float soon': wrong type"},
      {xml_node("Assignment", "Opl='int Self.Npc::n'|Opr='const string \"a\"'"),
       "main.xml:3:1: wrong type: $n takes a number"},
      {xml_node("ReferencedBehavior", "ReferenceBehavior='const string \"a/b\"'"),
       "main.xml:3:1: the subtree 'a/b' is missing"},
      {xml_node("Task", "IsHTN='true'"), "'Task' belongs to HTN planning"},
      {xml_node("DecoratorNot"), "has 0 children and takes at least 1"},
      {xml_node("Wait"), "'Wait' has no 'Time'"},
      {xml_node("State"), "directly inside an 'FSM'"},
      {xml_node("Parallel", "ExitPolicy='EXIT_NON'"), "did you mean 'EXIT_NONE'"},
      {xml_action("Fire()"), "main.xml:3:1: nothing binds the method 'Fire'"},
      {"\n<node", "main.xml:3:"},
  };
  for (const auto& [root, expected] : cases)
    EXPECT_THAT(exported(root).problems(), HasSubstr(expected));
  EXPECT_THAT(Stage(Stage::world_of("a.xml"), {{"a.xml", "\n<Behavior Version='5'/>"}}).problems(),
              HasSubstr("a.xml:2:1: this is the editor's source file"));
}

TEST(ExportMistakes, DeepNestingIsRefused) {
  std::string root;
  for (int i = 0; i < 20'000; ++i) root += "<node class='Sequence'>";
  for (int i = 0; i < 20'000; ++i) root += "</node>";
  EXPECT_THAT(exported(root).problems(), HasSubstr("nest more than 100 deep"));
}

TEST(Bindings, AMethodIsABuiltInAnExpressionOrACue) {
  const std::string rich =
      xml_node("Condition", "Opl='Self.Npc::Gold()'|Operator='Greater'|Opr='const int 3'");
  Stage stage = exported(
      xml_node("Sequence", "",
               rich + xml_action("Say(\"hi\")") + xml_action("Fire(2,int Self.Npc::ammo)") +
                   xml_action("Hurry(2,\"well\")") + xml_action("play(\"sit\")")),
      "attributes: {gold: 5}\nmethods: {Gold: $gold, Say: say, Fire: cue, Hurry: 'go($2, $1)'}",
      "<par name='ammo' type='int' value='6'/>");
  EXPECT_EQ(stage.statuses(1), "R");
  stage.walk = behaviour::Status::kFailure;
  EXPECT_EQ(stage.statuses(1), "S");
  EXPECT_EQ(stage.deeds(), "say hi; cue Fire 2 6; go well at 2; play sit");
  EXPECT_THAT(exported(rich, "methods: {Gold: cue}").problems(),
              HasSubstr("is a cue, which gives no value"));
  EXPECT_THAT(exported(rich, "methods: {Gold: huor}").problems(), HasSubstr("did you mean 'hour'"));
  EXPECT_THAT(exported(rich, "methods: {Gold: $1}").problems(), HasSubstr("uses more arguments"));
}

TEST(Exports, SubtreesAndDefaultsAreFoundFromTheRootAbove) {
  const std::string call =
      xml_node("ReferencedBehavior", "ReferenceBehavior='const string \"shared/cry\"'");
  Stage stage("templates: {main: out/npc/town/crier.xml}",
              {{"out/npc/town/crier.xml", behaviac_export(call, "", "npc/town/crier")},
               {"out/shared/cry.xml",
                behaviac_export(xml_action("say(string Self.Npc::news)"), "", "shared/cry")},
               {"out/meta/game.meta.xml",
                "<agents><agent type='Npc' base='Base'/><agent type='Base'><properties>"
                "<property name='news' type='string' "
                "defaultvalue='Oyez'/></properties></agent></agents>"}});
  stage.tick();
  EXPECT_EQ(stage.deeds(), "say Oyez");
}

std::string xml_assignment(const std::string& target, const std::string& value) {
  return xml_node("Assignment", absl::StrCat("Opl='", target, "'|Opr='", value, "'"));
}

std::string xml_equal(const std::string& left, const std::string& right) {
  return xml_node("Condition", absl::StrCat("Opl='", left, "'|Operator='Equal'|Opr='", right, "'"));
}

// Runs the export for a tick, and then the YAML that it converts to.
std::string statuses_in_both_forms(const Stage::Files& files) {
  const ScratchFolder folder;
  for (const auto& [name, bytes] : files) folder.write(name, bytes);
  world::Diagnostics found;
  const std::string yaml =
      world::write_yaml_tree(world::check_lone_tree(folder.path() / "main.xml", found));
  Stage as_xml(Stage::world_of("main.xml"), files);
  Stage as_yaml(Stage::world_of("main.yaml"), {{"main.yaml", yaml}});
  const std::string problems = as_xml.problems() + as_yaml.problems();
  return problems.empty() ? as_xml.statuses(1) + as_yaml.statuses(1) : problems;
}

Stage::Files export_with_properties(const std::string& root, const std::string& pars = "") {
  return {
      {"main.xml", behaviac_export(root, pars)},
      {"meta/village.meta.xml",
       "<agents><agent type='Npc'><properties>\n"
       "<property name='purse' type='Purse*' defaultvalue='{coins=3;gems=0;}'/>\n"
       "<property name='chest' type='vector&lt;Purse*&gt;' defaultvalue='1:{coins=7;gems=1;}'/>\n"
       "<property name='age' type='int' defaultvalue='old'/>\n"
       "</properties></agent></agents>"}};
}

TEST(Exports, APropertyMattersOnlyToTheTreesThatUseIt) {
  EXPECT_EQ(statuses_in_both_forms(export_with_properties(xml_node("Noop"))), "SS");
  const Stage stage(Stage::world_of("main.xml"),
                    export_with_properties(xml_equal("int Self.Npc::age", "const int 1")));
  EXPECT_THAT(stage.problems(), HasSubstr("village.meta.xml:4:1: cannot read 'old'"));
}

TEST(Exports, AStructThatIsPassedByReferenceKeepsItsFields) {
  const std::string spare = "Purse* Self.Npc::spare";
  const std::string steps =
      xml_equal(spare, "const Purse* null") + xml_assignment(spare, "Purse* Self.Npc::purse") +
      xml_equal(spare, "const Purse* {coins=3;gems=0;}") +
      xml_node("DecoratorNot", "", xml_equal(spare, "const Purse* {coins=4;gems=0;}")) +
      xml_assignment("Purse* Self.Npc::found", "Purse* Self.Npc::chest[0]") +
      xml_equal("Purse* Self.Npc::found", "Purse* Self.Npc::prize");
  EXPECT_EQ(statuses_in_both_forms(export_with_properties(
                xml_node("Sequence", "", steps),
                "<par name='spare' type='Purse*' value='null'/>"
                "<par name='prize' type='Purse*' value='{coins=7;gems=1;}'/>")),
            "SS");
}

TEST(Exports, AnInstanceMayHaveANamespace) {
  const ScratchFolder folder;
  const std::string steps =
      xml_assignment("uint game::World.game::World::Health", "uint ui::World.ui::World::Health") +
      xml_node("Action",
               "Method='a::b::World.a::b::World::Heal(uint "
               "game::World.game::World::Health)'|ResultOption='BT_SUCCESS'");
  world::Diagnostics found;
  const std::string yaml = world::write_yaml_tree(world::check_lone_tree(
      folder.write("a.xml", behaviac_export(xml_node("Sequence", "", steps))), found));
  EXPECT_THAT(yaml, HasSubstr("$game_World.Health = $ui_World.Health"));
  EXPECT_THAT(yaml, HasSubstr("a_b_World.Heal($game_World.Health)"));
  EXPECT_EQ(world::write_yaml_tree(world::check_lone_tree(folder.write("a.yaml", yaml), found)),
            yaml);
  EXPECT_TRUE(found.ok()) << found.text();
}

TEST(Exports, NoBreakSpacesInDialogueSurviveTheConversionToYaml) {
  const ScratchFolder folder;
  world::Diagnostics found;
  const std::string yaml = world::write_yaml_tree(world::check_lone_tree(
      folder.write("a.xml", behaviac_export(xml_action("say(\"Oui,\u00a0et \u00a0toi\")"))),
      found));
  Stage stage(Stage::world_of("a.yaml"), {{"a.yaml", yaml}});
  ASSERT_EQ(stage.problems(), "");
  stage.tick();
  EXPECT_EQ(stage.deeds(), "say Oui,\u00a0et \u00a0toi");
}

TEST(Exports, AStateMachineRunsAsInTheEditor) {
  const auto to = [](const char* kind, int state, const std::string& more = "") {
    return absl::StrCat("<attachment class='", kind, "'><property TargetFSMNodeId='", state, "'/>",
                        more, "</attachment>");
  };
  const std::string count =
      "<attachment class='Precondition'><property Operator='Add'/><property Opl='int Self.Npc::n'/>"
      "<property Opr1='int Self.Npc::n'/><property Opr2='const int 1'/><property "
      "Phase='Update'/></attachment>";
  const std::string twice =
      "<property Operator='Equal'/><property Opl='int Self.Npc::n'/><property Opr2='const int 2'/>";
  Stage stage = exported(
      xml_node("FSM", "initialid='4'",
               xml_node("State", "Method='Self.Npc::say(\"end\")'|IsEndState='true'", "", 2) +
                   xml_node("WaitState", "Time='const float 100'", to("WaitTransition", 2), 3) +
                   xml_node("State", "Method='Self.Npc::say(\"go\")'",
                            count + to("Transition", 3, twice), 4)));
  EXPECT_EQ(stage.statuses(4), "RRRS");
  EXPECT_EQ(stage.deeds(), "say go; say go; say end");
}

TEST(Exports, MarksLineEndsAndWideTextReadAsPlainTextDoes) {
  const std::string plain = behaviac_export(xml_action("say(\"a\")"));
  std::string wide = "\xff\xfe";
  for (const char letter : plain) wide += {letter, '\0'};
  for (const std::string& bytes :
       {"\xef\xbb\xbf" + absl::StrReplaceAll(plain, {{"\n", "\r\n"}}), wide}) {
    Stage stage(Stage::world_of("巡逻.XML"), {{"巡逻.XML", bytes}});
    stage.tick();
    EXPECT_EQ(stage.deeds(), "say a");
  }
}

TEST(LoneTrees, UnboundMethodsAreOnlyWarningsAndTheOutlineShowsEachNode) {
  const ScratchFolder folder;
  world::Diagnostics found;
  const behaviour::Definition tree = world::check_lone_tree(
      folder.write("a.xml", behaviac_export(xml_node("DecoratorLoop", "Count='const int 2'",
                                                     xml_action("Fire(1)"), 7))),
      found);
  EXPECT_TRUE(found.ok());
  EXPECT_EQ(found.warning_count(), 1U);
  EXPECT_EQ(world::outline(tree),
            "loop 2  (id 7, line 3)\n  Fire(1), gives success  (id 1, line 4)\n");
  EXPECT_EQ(world::write_yaml_tree(tree),
            "format: 1\nname: main\ntree:\n  count: 2\n  every_tick: true\n  loop: {call: Fire(1), "
            "result: success}\n");
}

TEST(Vocabulary, TheMetaFileAndTheManualListEveryWord) {
  const std::string meta = world::write_behaviac_meta();
  const std::string manual = read_file("docs/templates.md");
  std::size_t index = 0;
  for (const behaviour::WordInfo& word : behaviour::vocabulary()) {
    EXPECT_EQ(static_cast<std::size_t>(word.word), index++);
    const std::string_view name = word.behaviac_name.empty() ? word.name : word.behaviac_name;
    EXPECT_THAT(meta, HasSubstr("<Method Name=\"" + std::string(name) + "\""));
    EXPECT_THAT(manual, HasSubstr("| `" + std::string(word.name) + "` |"));
  }
}

// Whatever a slip of the hand makes of a file, it is refused with a message or it runs.
TEST(SlowDamagedFiles, AreRefusedOrRun) {
  Random random(1, 2, purpose("damage"));
  int ran = 0;
  for (const std::string name : {"smith.yaml", "exported/apprentice.xml"}) {
    const std::string sound = read_file("examples/workshop/" + name);
    for (int i = 0; i < 200; ++i) {
      std::string text = sound;
      const auto size = static_cast<std::uint32_t>(text.size());
      const std::uint32_t at = random.below(size);
      const std::uint32_t length = random.below(12);
      text.replace(at, length, sound, random.below(size), length);
      Stage stage("attributes: {horseshoes: 0}\nmethods: {Sparks: cue, Shout: say}\n" +
                      Stage::world_of(name),
                  {{name, text}});
      if (stage.problems().empty()) ran += static_cast<int>(stage.statuses(100).size()) / 100;
    }
  }
  EXPECT_GT(ran, 10);
  EXPECT_LT(ran, 390);
}

}  // namespace
}  // namespace townsfolk::test
