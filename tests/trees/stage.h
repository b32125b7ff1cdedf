#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/world/yaml/diagnostics.h"
#include "tests/support/files.h"

namespace townsfolk::test {

// One NPC, the templates of a world file, and a host that writes down what it is asked to do.
class Stage : public behaviour::Host {
 public:
  using Files = std::vector<std::pair<std::string, std::string>>;

  // Starts the template `main`, if the world is sound. `with` is a schedule row's.
  explicit Stage(const std::string& world, const Files& files = {}, const std::string& with = "",
                 const std::string& main = "main");
  // A world whose only template is that YAML.
  static std::string world_of(const std::string& tree) { return "templates: {main: " + tree + "}"; }

  // With the scratch folder's path left out.
  std::string problems() const;
  const behaviour::Program& program() const { return program_; }
  behaviour::TreeId tree() const { return tree_; }
  std::vector<std::byte>& state() { return state_; }

  // Moves on by that many ticks, and ticks once.
  behaviour::TickResult tick(std::int64_t ticks = 1);
  // A letter for each tick's status: "RRS".
  std::string statuses(int ticks);
  bool hear(const std::string& event, std::span<const behaviour::Value> arguments = {});
  void abort() { runner_->abort(instance()); }
  std::int64_t now() const { return now_; }
  std::vector<std::string> path() const;

  // What was done since the last call, as in "go spot; say Hi".
  std::string deeds() { return std::exchange(deeds_, {}); }
  double attribute(const std::string& name);
  void set_attribute(const std::string& name, double value);

  behaviour::Status walk = behaviour::Status::kRunning;
  behaviour::DayTimes day;
  std::uint64_t npc = 1;

 private:
  behaviour::Status go(behaviour::MoveTarget goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return walk; }
  void stop() override { note("stop"); }
  bool face(behaviour::Facing facing, float degrees) override;
  void play(behaviour::Symbol animation) override;
  void say(behaviour::Symbol line) override { note("say " + program_.texts()[line]); }
  void log(const behaviour::Value& message) override {
    note("log " + program_.texts()[message.text()]);
  }
  behaviour::DayTimes day_times() override { return day; }
  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& owner,
                        std::span<behaviour::Value> arguments) override;

  void note(const std::string& deed) { deeds_ += (deeds_.empty() ? "" : "; ") + deed; }
  behaviour::Instance instance() { return {tree_, state_.data(), attributes_.data(), npc}; }

  ScratchFolder folder_;
  world::Diagnostics found_;
  behaviour::Program program_;
  std::optional<behaviour::Runner> runner_;
  behaviour::TreeId tree_ = 0;
  std::vector<std::byte> state_;
  std::vector<std::byte> attributes_;
  std::int64_t now_ = 0;
  std::string deeds_;
};

// An export with that root node, and those pars.
std::string behaviac_export(const std::string& root, const std::string& pars = "",
                            const std::string& name = "main");
// `properties` reads like `Count='const int 3'|Until='true'`.
std::string xml_node(const std::string& node_class, const std::string& properties = "",
                     const std::string& inside = "", int id = 1);

}  // namespace townsfolk::test
