#include <gmock/gmock.h>

#include <iostream>

#include "server/world/trees/behaviac_meta.h"
#include "server/world/trees/lone_tree.h"
#include "server/world/trees/yaml_writer.h"
#include "tests/support/files.h"
#include "tests/trees/stage.h"
#include "tests/trees/test_agent.h"

namespace townsfolk::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

fs::path recorded_folder() { return shared_folder() / "data/trees"; }

const Json& recording() {
  static const Json parsed = Json::parse(read_file(recorded_folder() / "behaviac-expected.json"));
  return parsed;
}

// The recorded trees, or copies of them in the other form.
struct Copies {
  fs::path folder = recorded_folder();
  std::string extension = ".xml";
};

Json first_values(const Json& recorded) {
  if (recorded.contains("initial")) return recorded["initial"];
  return recording().at("agents").at(recorded.value("agent", "AgentNodeTest")).at("initial");
}

TestAgent agent_for(const Json& recorded, const Copies& copies) {
  const fs::path file = recorded["file"].get<std::string>();
  const fs::path root = fs::path("behaviac") / *std::next(file.begin());
  TestAgent::Setup setup{.root = copies.folder / root, .extension = copies.extension};
  setup.trees.push_back(file.lexically_relative(root).replace_extension().string());
  setup.variables = first_values(recorded);
  for (const Json& value : setup.variables) setup.values.push_back(value);
  for (const Json& step : recorded.value("steps", Json::array())) {
    if (step.contains("tree")) setup.trees.push_back(step["tree"].get<std::string>());
    for (const char* key : {"set", "args"}) {
      for (const Json& value : step.value(key, Json::array())) setup.values.push_back(value);
    }
  }
  return TestAgent(setup);
}

bool same_recorded_value(const Json& ours, const Json& theirs) {
  if (!ours.is_number() || !theirs.is_number()) return ours == theirs;
  return std::abs(ours.get<double>() - theirs.get<double>()) <=
         1e-6 * std::abs(theirs.get<double>());
}

// Each gives the first difference from the recording, or nothing.
std::string compare_variables(TestAgent& agent, const Json& expected) {
  for (const auto& [name, value] : expected.items()) {
    if (!same_recorded_value(agent.get(name), value)) return name + " is " + agent.get(name).dump();
  }
  return "";
}

std::string replay_step(TestAgent& agent, const Json& step, Json& expected) {
  const Json written = step.value("set", Json::object());
  for (const auto& [name, value] : written.items()) agent.set(name, expected[name] = value);
  agent.advance(step.value("add_frames", 0), step.value("add_ms", 0));
  const std::string op = step.value("op", "tick");
  if (op == "event") {
    agent.fire(step.at("name"), step.value("args", Json::array()));
  } else if (op == "switch_tree") {
    agent.switch_tree(step.at("tree"));
  } else if (op == "tick") {
    agent.tick();
  } else {
    return "there is no op " + op;
  }
  if ((op == "tick" || step.contains("status")) && step.at("status") != agent.status()) {
    return "the status is " + agent.status();
  }
  expected.update(step.value("changed", Json::object()));
  return compare_variables(agent, expected);
}

std::string compare_end(TestAgent& agent, const Json& recorded, int ticks) {
  if (recorded.at("ticks") != ticks) return std::to_string(ticks) + " ticks were replayed";
  if (recorded.at("final_status") != agent.status()) return "the last status is " + agent.status();
  Json expected = first_values(recorded);
  expected.update(recorded.at("final_vars"));
  return compare_variables(agent, expected);
}

std::string replay(const Json& recorded, const Copies& copies = {}) {
  TestAgent agent = agent_for(recorded, copies);
  Json expected = first_values(recorded);
  int ticks = 0;
  for (const Json& step : recorded["steps"]) {
    for (int i = step.value("repeat", 1); i > 0; --i) {
      const std::string difference = replay_step(agent, step, expected);
      if (!difference.empty()) return difference + " at " + step.dump();
      ticks += step.value("op", "tick") == "tick" ? 1 : 0;
    }
  }
  return recorded.contains("final_status") ? compare_end(agent, recorded, ticks) : "";
}

int count_matches(const Json& cases, const Copies& copies = {}) {
  int matched = 0;
  for (const Json& recorded : cases) {
    if (recorded.value("upstream_defect", false)) continue;
    const std::string difference = replay(recorded, copies);
    EXPECT_EQ(difference, "") << recorded["name"];
    matched += difference.empty() ? 1 : 0;
  }
  return matched;
}

// The steps here are worked out from the format's description, and are not recorded.
TEST(Replays, SendAnyArgumentsWithAnEventAndSwitchToAnyTree) {
  const auto action = [](const std::string& call) {
    return xml_node("Action", "Method='Self.Npc::" + call + "'|ResultOption='BT_SUCCESS'");
  };
  const std::string argument = "Self.Npc::_$local_task_param_$_";
  const ScratchFolder folder;
  folder.write(
      "behaviac/own/listen.xml",
      behaviac_export(xml_node("Action", "Method='Self.Npc::Move()'|ResultOption='BT_RUNNING'",
                               "<attachment class='Event'><property ReferenceFilename='hear'/>"
                               "<property Task='Self.Npc::news(0,0)'/>"
                               "<property TriggerMode='Return'/></attachment>"),
                      "", "listen"));
  folder.write(
      "behaviac/own/hear.xml",
      behaviac_export(action("exit_action_2(int " + argument + "0,string " + argument + "1)"),
                      "<par name='_$local_task_param_$_0' type='int' value='0'/>"
                      "<par name='_$local_task_param_$_1' type='string' value=''/>",
                      "hear"));
  folder.write("behaviac/own/other.xml", behaviac_export(action("setTestVar_1(9)"), "", "other"));
  Json recorded = Json::parse(R"({
    "file": "behaviac/own/listen.xml",
    "initial": {"testVar_1": -1, "testVar_str_0": "", "action_2_exit_count": 0},
    "ticks": 4, "final_status": "SUCCESS",
    "final_vars": {"testVar_1": 9, "testVar_str_0": "calm", "action_2_exit_count": 2},
    "steps": [
      {"op": "tick", "status": "RUNNING"},
      {"op": "event", "name": "news", "args": ["7", "fire, fire"],
       "changed": {"testVar_1": 7, "testVar_str_0": "fire, fire", "action_2_exit_count": 1}},
      {"op": "event", "name": "unheard", "args": ["{a=1.5;b=2:p|q;}", "null"]},
      {"op": "tick", "status": "RUNNING"},
      {"op": "event", "name": "news", "args": [8, "flood"],
       "changed": {"testVar_1": 8, "testVar_str_0": "flood", "action_2_exit_count": 2}},
      {"op": "tick", "status": "RUNNING"},
      {"op": "switch_tree", "tree": "other", "set": {"testVar_str_0": "calm"}},
      {"op": "tick", "status": "SUCCESS", "changed": {"testVar_1": 9}}]})");
  EXPECT_EQ(replay(recorded, {folder.path()}), "");
  recorded["final_vars"]["testVar_1"] = 8;
  EXPECT_EQ(replay(recorded, {folder.path()}), "testVar_1 is 9.0");
}

TEST(OutsideConformance, NodeTestsMatchTickByTick) {
  SKIP_WITHOUT_SHARED_DATA();
  const int matched = count_matches(recording()["tests"]);
  std::cout << "matched=" << matched << " of " << recording()["tests"].size() << '\n';
  EXPECT_GT(matched, 0);
}

TEST(OutsideConformance, ProbesMatchTickByTick) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_GT(count_matches(recording()["probes"]), 0);
}

// behaviac's own generator is a few points off uniform, which sets the tolerance.
TEST(OutsideConformance, RandomNodesChooseInTheRecordedProportions) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const Json& recorded : recording()["random_tests"]) {
    TestAgent agent = agent_for(recorded, {});
    const int ticks = recorded["ticks"];
    const Json reset =
        recorded["reset_variables_each_tick"] ? first_values(recorded) : Json::object();
    std::map<std::string, int> seen;
    for (int i = 0; i < ticks; ++i) {
      for (const auto& [name, value] : reset.items()) agent.set(name, value);
      agent.advance(1, 0);
      agent.tick();
      ++seen[std::to_string(agent.get("testVar_0").get<int>())];
    }
    const Json& observed = recorded["observed_testVar_0_after_tick"];
    EXPECT_EQ(seen.size(), observed.size()) << recorded["name"];
    for (const auto& [value, count] : observed.items()) {
      EXPECT_NEAR(seen[value], count.get<int>(), 0.055 * ticks) << recorded["name"];
    }
  }
}

TEST(OutsideConformance, UpstreamDefectsAreMended) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json mended = Json::parse(R"({
    "loop_minus_one": [{"status": "RUNNING", "repeat": 70000}],
    "end_after_resume": [{"status": "RUNNING"}, {"add_frames": 1, "status": "FAILURE"}],
    "subtree_args": [
      {"status": "SUCCESS", "changed": {"testVar_0": 0, "testVar_1": 0}},
      {"status": "SUCCESS", "changed": {"testVar_0": 1, "testVar_1": 1}}],
    "subtree_abort": [
      {"status": "RUNNING", "changed": {"testVar_0": 0}},
      {"status": "FAILURE", "changed": {"testVar_0": 1, "testVar_1": 0}}],
    "parallel_once_reentered": [
      {"status": "SUCCESS", "changed": {"testVar_0": 0, "testVar_1": 0}},
      {"status": "SUCCESS", "changed": {"testVar_0": 1, "testVar_1": 1}}],
    "selectorloop_guard_drops": [
      {"status": "RUNNING", "changed": {"testVar_0": 0}},
      {"status": "RUNNING", "changed": {"testVar_0": 1}},
      {"status": "FAILURE", "changed": {"testVar_0": 2, "testVar_1": 0}}]})");
  for (Json probe : recording()["probes"]) {
    if (!probe.value("upstream_defect", false)) continue;
    EXPECT_NE(replay(probe), "") << probe["name"];
    probe.erase("final_status");
    probe["steps"] = mended.at(probe["name"].get<std::string>());
    EXPECT_EQ(replay(probe), "") << probe["name"];
  }
}

std::vector<fs::path> exported_trees() {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(recorded_folder())) {
    if (file.extension() == ".xml" && read_file(file).find("<behavior ") != std::string::npos) {
      files.push_back(file);
    }
  }
  return files;
}

TEST(OutsideExports, EachParsesOrIsRefusedForADocumentedReason) {
  SKIP_WITHOUT_SHARED_DATA();
  int parsed = 0;
  const std::vector<fs::path> files = exported_trees();
  for (const fs::path& file : files) {
    world::Diagnostics found;
    world::check_lone_tree(file, found);
    parsed += found.ok() ? 1 : 0;
    for (const world::Diagnostic& error : found.errors()) {
      EXPECT_THAT(error.message, testing::ContainsRegex("HTN planning|there is no state "))
          << error.file << ':' << error.at.line;
    }
  }
  std::cout << "parsed=" << parsed << " of " << files.size() << '\n';
  EXPECT_GT(parsed, 0);
}

TEST(OutsideExports, ConvertedToYamlTheyReadBackAndBehaveTheSame) {
  SKIP_WITHOUT_SHARED_DATA();
  const ScratchFolder folder;
  std::map<fs::path, std::string> converted;
  for (const fs::path& file : exported_trees()) {
    world::Diagnostics found;
    const std::string yaml = world::write_yaml_tree(world::check_lone_tree(file, found));
    const fs::path name = file.lexically_relative(recorded_folder()).replace_extension(".yaml");
    if (found.ok()) converted[folder.write(name, yaml)] = yaml;
  }
  for (const auto& [file, yaml] : converted) {
    world::Diagnostics found;
    EXPECT_EQ(world::write_yaml_tree(world::check_lone_tree(file, found)), yaml);
    EXPECT_TRUE(found.ok()) << found.text();
  }
  EXPECT_GT(count_matches(recording()["tests"], {folder.path(), ".yaml"}), 0);
  EXPECT_GT(count_matches(recording()["probes"], {folder.path(), ".yaml"}), 0);
}

// The names in the first tag that starts so, in order.
std::vector<std::string> attribute_names(const std::string& xml, const std::string& start) {
  const std::size_t from = xml.find(start);
  std::vector<std::string> names;
  for (std::size_t at = xml.find("=\"", from); at < xml.find('>', from);
       at = xml.find("=\"", at + 2)) {
    const std::size_t space = xml.rfind(' ', at);
    names.push_back(xml.substr(space, at - space));
  }
  return names;
}

TEST(OutsideExports, OurMetaFileIsShapedLikeTheEditors) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string ours = world::write_behaviac_meta();
  const std::string theirs = read_file(
      recorded_folder() / "behaviac/editor-meta/behaviors/behaviac_meta/tutorial_3_cpp.meta.xml");
  for (const char* tag : {"<agent ", "<Method ", "<Param "}) {
    EXPECT_THAT(attribute_names(ours, tag), testing::SizeIs(testing::Gt(3U)));
    EXPECT_EQ(attribute_names(ours, tag), attribute_names(theirs, tag));
  }
  EXPECT_EQ(attribute_names(ours, "<agent classfullname=\"Townsfolk"),
            attribute_names(theirs, "<agent classfullname=\"FirstAgent"));
}

}  // namespace
}  // namespace townsfolk::test
