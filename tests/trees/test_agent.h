#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cognition/behaviour/runner.h"

namespace townsfolk::test {

// The agent of behaviac's own node tests, with every method that the recording describes.
class TestAgent : public behaviour::Host {
 public:
  // What a replay needs to know before it starts.
  struct Setup {
    // Trees are named from `root`. The agent starts on the first, and may switch to the others.
    std::filesystem::path root;
    std::string extension;
    std::vector<std::string> trees;
    // The recorded variables, with their first values.
    nlohmann::json variables;
    // Each value that will be set or sent, so that the program knows its texts.
    std::vector<nlohmann::json> values;
  };

  explicit TestAgent(const Setup& setup);

  void switch_tree(const std::string& tree);
  void advance(std::int64_t frames, std::int64_t ms);
  void tick();
  // Of the last call of tick(), as the recording spells it.
  const std::string& status() const { return status_; }
  void fire(const std::string& event, const nlohmann::json& arguments);

  void set(const std::string& name, const nlohmann::json& value);
  nlohmann::json get(const std::string& name);

 private:
  using Arguments = std::span<behaviour::Value>;
  enum Object : std::uint8_t { kSelf = 1, kChild, kGameObject, kExtendedNode, kOtherObject };

  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& owner,
                        Arguments arguments) override;
  const std::byte* attributes_of(const behaviour::Value& owner) override;
  bool write_attributes_of(const behaviour::Value& owner, std::size_t offset,
                           std::span<const std::byte> bytes, behaviour::Write /*how*/) override;

  void define_setters();
  void define_getters();
  void define_counters();
  void define_objects();
  behaviour::Value read(const std::string& name);
  behaviour::Value write(const std::string& name, const behaviour::Value& value);
  behaviour::Value text(std::string_view text) const;
  behaviour::Value point(double x, double y);
  behaviour::Value from_literal(const behaviour::Operand& literal);
  behaviour::Instance instance() { return {tree_, state_.data(), own_.data(), 1}; }

  behaviour::Program program_;
  std::optional<behaviour::Runner> runner_;
  std::map<std::string, behaviour::TreeId> trees_;
  std::map<std::string, std::function<behaviour::Value(Arguments)>> methods_;
  behaviour::TreeId tree_ = 0;
  std::vector<std::byte> state_;
  std::vector<std::byte> own_;
  std::vector<std::byte> child_;
  behaviour::ValueArena arena_;
  std::string status_;
  std::int64_t frame_ = 0;
  std::int64_t ms_ = 0;
};

}  // namespace townsfolk::test
