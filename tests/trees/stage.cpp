#include "tests/trees/stage.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <stdexcept>

#include "cognition/behaviour/soundness.h"
#include "server/world/trees/template_library.h"

namespace townsfolk::test {

using behaviour::Status;
using behaviour::Symbol;
using behaviour::Value;

Stage::Stage(const std::string& world, const Files& files, const std::string& with,
             const std::string& main) {
  for (const auto& [name, bytes] : files) folder_.write(name, bytes);
  const auto top = world::parse_yaml(world, "world.yaml", found_);
  const auto row = world::parse_yaml(with.empty() ? "{}" : with, "world.yaml", found_);
  if (!top || !row) return;
  world::TemplateLibrary library(*top, {},
                                 world::YamlReader(folder_.path() / "world.yaml", found_));
  tree_ = library.find(main).value_or(0);
  const behaviour::Invocation invocation = library.bind(tree_, &*row);
  program_ = library.finish(std::vector<std::string_view>{"well"});
  if (!found_.ok()) return;
  runner_.emplace(program_, *this, 7);
  state_.resize(program_.state_bytes(tree_));
  program_.start(invocation, state_.data());
  attributes_.assign(program_.initial_attributes().begin(), program_.initial_attributes().end());
}

std::string Stage::problems() const {
  return absl::StrReplaceAll(found_.text(), {{folder_.path().string() + "/", ""}});
}

behaviour::TickResult Stage::tick(std::int64_t ticks) {
  if (!runner_) throw std::logic_error(problems());
  runner_->set_time(now_ += ticks);
  const behaviour::TickResult outcome = runner_->tick(instance());
  // Whatever a tree gets up to, a save of it must be accepted.
  EXPECT_TRUE(behaviour::is_sound_state(program_, tree_, state_.data()));
  EXPECT_TRUE(behaviour::are_sound_attributes(program_, attributes_.data()));
  return outcome;
}

std::string Stage::statuses(int ticks) {
  std::string letters;
  for (int i = 0; i < ticks; ++i) letters += "SFR"[static_cast<int>(tick().status)];
  return letters;
}

bool Stage::hear(const std::string& event, std::span<const Value> arguments) {
  const std::optional<Symbol> name = program_.find_text(event);
  return name && runner_->hear(instance(), *name, arguments);
}

std::vector<std::string> Stage::path() const {
  std::vector<std::string> labels;
  for (const std::uint32_t node : running_nodes(program_, tree_, state_.data())) {
    labels.push_back(program_.nodes()[node].label);
  }
  return labels;
}

double Stage::attribute(const std::string& name) {
  behaviour::ValueArena arena;
  return program_.read_attribute(attributes_.data(), name, arena).number();
}

void Stage::set_attribute(const std::string& name, double value) {
  ASSERT_TRUE(program_.write_attribute(attributes_.data(), name, Value::of_real(value)));
}

Status Stage::go(behaviour::MoveTarget /*goal*/, Symbol place, float pace) {
  note(absl::StrCat("go ", program_.texts()[place], pace == 1 ? "" : absl::StrCat(" at ", pace)));
  return walk;
}

bool Stage::face(behaviour::Facing facing, float degrees) {
  const std::array<std::string, 4> ways = {"place", "player", "random", absl::StrCat(degrees)};
  note("face " + ways[static_cast<std::size_t>(facing)]);
  return true;
}

void Stage::play(Symbol animation) {
  note("play " + program_.animations()[program_.animation_of(animation)]);
}

Value Stage::call(Symbol method, const Value& /*owner*/, std::span<Value> arguments) {
  std::string deed = "cue " + program_.texts()[method];
  for (const Value& argument : arguments) absl::StrAppend(&deed, " ", argument.number());
  note(deed);
  return {};
}

std::string behaviac_export(const std::string& root, const std::string& pars,
                            const std::string& name) {
  return absl::StrCat("<behavior name='", name, "' agenttype='Npc' version='5'>\n<pars>", pars,
                      "</pars>", root, "</behavior>");
}

std::string xml_node(const std::string& node_class, const std::string& properties,
                     const std::string& inside, int id) {
  std::string xml = absl::StrCat("\n<node class='", node_class, "' id='", id, "'>");
  for (const auto property : absl::StrSplit(properties, '|', absl::SkipEmpty())) {
    absl::StrAppend(&xml, "<property ", property, "/>");
  }
  return xml + inside + "</node>";
}

}  // namespace townsfolk::test
