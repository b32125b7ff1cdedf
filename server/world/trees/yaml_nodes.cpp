#include "server/world/trees/yaml_nodes.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/trees/node_forms.h"
#include "server/world/trees/tree_keys.h"
#include "server/world/trees/yaml_hooks.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

using behaviour::Node;
using behaviour::NodeKind;
using behaviour::Operand;
using behaviour::Status;

const NodeForm* find_form(std::string_view key) {
  const auto found =
      std::ranges::find(node_forms(), key, [](const NodeForm& form) { return form.key.name; });
  return found == node_forms().end() ? nullptr : &*found;
}

class NodeReader {
 public:
  explicit NodeReader(const YamlReader& reader) : reader_(&reader), values_(reader) {}

  Node node(const YamlNode& yaml, bool weighted = false) {
    if (yaml.is_scalar()) {
      // `rest` is short for `{rest: }`.
      YamlNode map{.kind = YamlNode::Kind::kMap, .at = yaml.at};
      map.items.push_back({.at = yaml.at, .key = yaml.text, .key_at = yaml.at});
      return node(map);
    }
    Node made = blank(NodeKind::kSequence, yaml);
    if (yaml.is_list()) {
      for (const YamlNode& item : yaml.items) made.children.push_back(node(item));
    } else if (const NodeForm* form = form_of(yaml, weighted)) {
      made.kind = form->kind;
      made.options.result = form->result;
      read_options(yaml, made);
      read_body(yaml, *yaml.find(form->key.name), made);
      read_hooks(yaml, *reader_, made);
    }
    return made;
  }

 private:
  Node blank(NodeKind kind, const YamlNode& yaml) {
    return {.kind = kind, .id = next_id_++, .at = to_where(yaml.at)};
  }

  const NodeForm* form_of(const YamlNode& map, bool weighted) const {
    std::vector<const YamlNode*> keys;
    for (const YamlNode& entry : map.items) {
      if (find_form(entry.key) != nullptr) keys.push_back(&entry);
    }
    if (keys.size() != 1) {
      report_formless(map, keys);
      return nullptr;
    }
    const NodeForm* form = find_form(keys[0]->key);
    std::vector<Key> with_weight;
    if (weighted) {
      with_weight = form->keys;
      with_weight.push_back(kWeightKey);
    }
    reader_->is_map_of(&map, "the node " + quote(form->key.name),
                       weighted ? with_weight : form->keys);
    return form;
  }

  void report_formless(const YamlNode& map, std::span<const YamlNode* const> keys) const {
    if (!keys.empty()) {
      reader_->error(keys[1]->key_at,
                     fmt::format("{} and {} are two nodes; make them a list, with '- ' before each",
                                 quote(keys[0]->key), quote(keys[1]->key)));
    } else if (map.items.empty()) {
      reader_->error(map.at, "a node is missing here; add one, such as `wait: 2s`");
    } else {
      std::vector<std::string_view> known;
      for (const NodeForm& form : node_forms()) known.push_back(form.key.name);
      const YamlNode& first = map.items[map.items.size() > 1 && map.items[0].key == "weight"];
      reader_->error(first.key_at, fmt::format("there is no node {}; {}", quote(first.key),
                                               suggest(first.key, known)));
    }
  }

  void read_options(const YamlNode& map, Node& made) {
    const auto flag = [&](std::string_view key, bool fallback) {
      return reader_->flag(map.find(key)).value_or(fallback);
    };
    const auto choice = [&](std::string_view key, Words names) {
      return read_choice(map.find(key), names, *reader_);
    };
    behaviour::NodeOptions& options = made.options;
    options.every_tick = flag("every_tick", made.kind == NodeKind::kKeep);
    options.shuffled = flag("shuffle", false);
    options.outermost = flag("outermost", false);
    options.restarts = flag("restart", false);
    options.aborts_siblings = flag("abort", true);
    options.fails_on_all = choice("fail_on", kOneOrAll) == 1U;
    options.succeeds_on_one = choice("succeed_on", kOneOrAll) == 0U;
    auto result = choice("result", kNodeResults);
    if (!result) result = choice("until", kLoopEnds);
    if (result) options.result = static_cast<Status>(*result);
    made.weight = values_.expression(map.find("weight"));
    made.operand = values_.expression(map.find(map.find("count") != nullptr ? "count" : "draw"));
    const YamlNode* custom = map.find(made.kind == NodeKind::kLimit ? "refill_if" : "stop_if");
    if (custom != nullptr) made.custom.push_back(condition(*custom));
  }

  void read_body(const YamlNode& map, const YamlNode& body, Node& made) {
    using enum NodeKind;
    switch (made.kind) {
      case kSucceed:
      case kFail:
        break;
      case kIfElse:
        read_if(map, body, made);
        break;
      case kStatement:
        made.statement = values_.effect(body);
        break;
      case kAction:
        read_action(body, made);
        break;
      case kEnd:
        made.operand = end_status(body);
        break;
      case kSubtree:
        read_subtree(map, body, made);
        break;
      case kPriority:
        read_priority(body, made);
        break;
      case kStates:
        read_states(map, body, made);
        break;
      case kWaitUntil:
        made.custom = {condition(body)};
        if (const YamlNode* then = map.find("then")) made.children.push_back(node(*then));
        break;
      case kSequence:
      case kSelector:
      case kChoose:
      case kParallel:
        for (const YamlNode& item : reader_->list(&body)) {
          made.children.push_back(node(item, made.kind == kChoose));
        }
        break;
      default:
        read_decorator(map, body, made);
    }
  }

  // Reads a condition: an expression, or any node.
  Node condition(const YamlNode& yaml) {
    if (!yaml.is_scalar() || yaml.text == "succeed" || yaml.text == "fail") return node(yaml);
    Node made = blank(NodeKind::kStatement, yaml);
    made.statement = values_.test(yaml);
    return made;
  }

  void read_if(const YamlNode& map, const YamlNode& body, Node& made) {
    const YamlNode* then = map.find("then");
    const YamlNode* otherwise = map.find("else");
    if (then != nullptr || otherwise != nullptr) {
      made.children.push_back(condition(body));
      for (const YamlNode* branch : {then, otherwise}) {
        made.children.push_back(branch != nullptr ? node(*branch) : blank(NodeKind::kSucceed, map));
      }
    } else if (body.is_scalar()) {
      made.kind = NodeKind::kStatement;
      made.statement = values_.test(body);
    } else {
      made.kind = NodeKind::kSequence;
      made.children.push_back(node(body));
    }
  }

  void read_action(const YamlNode& body, Node& made) const {
    const behaviour::WordInfo* word = behaviour::find_word(body.key);
    made.operand = word != nullptr ? values_.call(*word, body) : values_.expression(&body);
  }

  Operand end_status(const YamlNode& body) const {
    if (body.text == "success") return Operand::of_text("BT_SUCCESS");
    return body.text == "failure" ? Operand::of_text("BT_FAILURE") : values_.expression(&body);
  }

  void read_subtree(const YamlNode& map, const YamlNode& body, Node& made) const {
    made.operand = values_.text_or_expression(&body);
    for (const YamlNode& entry : values_.entries(map.find("with"), "the subtree's arguments")) {
      made.arguments.push_back(values_.literal(entry, ValueReader::Expressions::kAllowed));
      made.arguments.back().field = entry.key;
    }
  }

  void read_priority(const YamlNode& body, Node& made) {
    for (const YamlNode& entry : reader_->list(&body)) {
      if (!reader_->is_map_of(&entry, "a branch of 'priority'", kBranchKeys)) continue;
      const YamlNode* then = reader_->required(entry, "then", "{go: home}");
      if (then == nullptr) continue;
      const YamlNode* guard = entry.find("when");
      made.children.push_back(guard != nullptr ? condition(*guard)
                                               : blank(NodeKind::kSucceed, entry));
      made.children.push_back(node(*then));
    }
  }

  void read_states(const YamlNode& map, const YamlNode& body, Node& made) {
    for (const YamlNode& entry : values_.entries(&body, "states")) {
      Node state = blank(NodeKind::kState, entry);
      state.name = entry.key;
      if (!entry.is_null() && reader_->is_map_of(&entry, "a state", kStateKeys)) {
        if (const YamlNode* work = entry.find("do")) state.children.push_back(node(*work));
        state.options.is_final = reader_->flag(entry.find("final")).value_or(false);
        state.transitions = read_transitions(entry.find("next"), *reader_);
        read_hooks(entry, *reader_, state);
      }
      made.children.push_back(std::move(state));
    }
    made.name = reader_->name(map.find("start"))
                    .value_or(made.children.empty() ? "" : made.children[0].name);
  }

  void read_decorator(const YamlNode& map, const YamlNode& body, Node& made) {
    made.children.push_back(node(body));
    if (made.kind == NodeKind::kLog) {
      made.operand = Operand::of_text(
          reader_->text(reader_->required(map, "message", "got here")).value_or(""));
    } else if (made.kind == NodeKind::kKeep) {
      made.options.in_ticks = map.find("ticks") != nullptr;
      made.operand = made.options.in_ticks ? values_.expression(map.find("ticks"))
                                           : values_.duration(reader_->required(map, "for", "10s"));
    } else if (made.kind > NodeKind::kLoop) {
      reader_->required(map, "count", "3");
    }
  }

  const YamlReader* reader_;
  ValueReader values_;
  int next_id_ = 0;
};

}  // namespace

Node read_yaml_node(const YamlNode& yaml, const YamlReader& reader) {
  return NodeReader(reader).node(yaml);
}

}  // namespace townsfolk::world
