#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/vocabulary.h"
#include "server/world/yaml/keys.h"

// The ways in which a node of a tree can be written in YAML.
namespace townsfolk::world {

inline constexpr std::string_view kOneOrAll[] = {"one", "all"};
// These are in the order of behaviour::Status.
inline constexpr std::string_view kNodeResults[] = {"success", "failure", "running"};
inline constexpr std::string_view kLoopEnds[] = {"success", "failure"};

// This may stand beside the key of any child of `choose`.
inline constexpr Key kWeightKey = {
    "weight", shape::kText,
    "How likely 'choose' is to draw this child, beside the others (default 1)."};

struct NodeForm {
  // The key that makes a map this node.
  Key key;
  behaviour::NodeKind kind;
  // Every key that the node's map may have, apart from kWeightKey.
  std::vector<Key> keys;
  std::optional<behaviour::Status> result;
};

// The built-in nodes, and then a node for each word of the vocabulary.
std::span<const NodeForm> node_forms();

// The keys of the map that gives a word's arguments by name.
Keys parameter_keys(const behaviour::WordInfo& word);

}  // namespace townsfolk::world
