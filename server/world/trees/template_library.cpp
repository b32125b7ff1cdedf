#include "server/world/trees/template_library.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_scope.h"
#include "cognition/behaviour/code.h"
#include "server/nav/crowd/body_kind.h"
#include "server/world/trees/declarations.h"
#include "server/world/trees/expression_text.h"
#include "server/world/trees/scene_trees.h"
#include "server/world/trees/tree_loader.h"
#include "server/world/trees/yaml_tree.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

using behaviour::Binding;
using behaviour::Operand;

// Returns the operand's first call of a method that is not a word of the vocabulary.
const Operand* foreign_call(const Operand& operand) {
  if (operand.kind == Operand::Kind::kCall && !operand.is_bare &&
      behaviour::find_word(operand.text) == nullptr) {
    return &operand;
  }
  for (const Operand& item : operand.items) {
    if (const Operand* found = foreign_call(item)) return found;
  }
  return nullptr;
}

Binding read_binding(const YamlNode& entry, const YamlReader& reader) {
  // A game's own method may have a name such as `day`, and the binding then replaces the word.
  const behaviour::WordInfo* taken = behaviour::find_word(entry.key);
  if (taken != nullptr && taken->module != behaviour::kCalendarModule &&
      taken->module != kPlacesModule) {
    reader.error(entry.key_at,
                 fmt::format("{} is built in, and needs no binding; remove it", quote(entry.key)));
  }
  if (entry.text == "cue") return {};
  if (behaviour::find_word(entry.text) != nullptr) {
    return {Binding::Kind::kWord, Operand::of_call(entry.text)};
  }
  const bool is_name = is_identifier(entry.text) && entry.text != "true" && entry.text != "false";
  Operand meaning = is_name ? Operand::of_call(entry.text) : ValueReader(reader).expression(&entry);
  if (const Operand* call = foreign_call(meaning)) {
    std::vector<std::string_view> known = {"cue"};
    for (const behaviour::WordInfo& word : behaviour::vocabulary()) known.push_back(word.name);
    reader.error(entry.at, fmt::format("there is no built-in {}; {}", quote(call->text),
                                       suggest(call->text, known)));
    meaning = {.kind = Operand::Kind::kUnreadable};
  }
  return {Binding::Kind::kExpression, std::move(meaning)};
}

bool names_tree_file(const YamlNode& entry) {
  const std::string text = absl::AsciiStrToLower(entry.text);
  return entry.is_scalar() && (text.ends_with(".xml") || text.ends_with(".yaml") ||
                               text.ends_with(".yml") || text.ends_with(".json"));
}

void add_templates(const YamlNode* templates, const YamlReader& reader, TreeLoader& loader) {
  for (const YamlNode& entry : ValueReader(reader).entries(templates, "trees, or tree files")) {
    if (loader.template_names().size() >= kTreesMax) {
      reader.error(entry.key_at,
                   fmt::format("there are more than {} templates; use fewer", kTreesMax));
      return;
    }
    const YamlNode key{.kind = YamlNode::Kind::kScalar, .at = entry.key_at, .text = entry.key};
    if (!reader.name(&key)) continue;
    const std::filesystem::path folder = reader.folder_of(entry.at);
    const std::filesystem::path file = names_tree_file(entry) ? *reader.path(&entry) : "";
    if (file.empty()) {
      loader.add_template(entry.key, read_inline_tree(entry, reader), folder);
    } else if (std::error_code ignored; base::FileScope::is_file(file) || exists(file, ignored)) {
      loader.add_template_file(entry.key, file);
    } else {
      reader.error(entry.at, fmt::format("there is no file {}; give its path from this "
                                         "file's folder",
                                         quote(file.string())));
      loader.add_template(entry.key, {.unread = true}, folder);
    }
  }
}

// A world that has no use for the template keeps the numbers of its trees, which old saves hold.
bool needs_sit(const YamlNode& node) {
  return node.key == "seats" || (node.text == "sit" && node.key != "play" && node.key != "run") ||
         std::ranges::any_of(node.items, needs_sit);
}

void declare_calendar(const schedule::CalendarRules& calendar, behaviour::Sources& sources) {
  using enum behaviour::DatePart;
  for (const auto& season : calendar.seasons) sources.calendar_names[season.name] = kSeason;
  for (const auto& occasion : calendar.occasions) sources.calendar_names[occasion.name] = kDay;
  for (const std::string& weather : calendar.weathers) sources.calendar_names[weather] = kWeather;
  if (calendar.weathers.empty()) return;
  sources.town_values.push_back({std::string(kForcedWeather), {behaviour::Type::Base::kText}});
}

// read_gates() reports what is wrong with the list.
void declare_gates(const YamlNode* gates, behaviour::Sources& sources) {
  std::set<std::string> names;
  for (const YamlNode& gate : YamlReader::one_or_more(gates)) {
    const YamlNode* name = gate.is_map() ? gate.find("name") : nullptr;
    if (name == nullptr || names.size() == nav::kGatesMax || !names.insert(name->text).second) {
      continue;
    }
    sources.town_values.push_back({forced_gate_value(name->text), {behaviour::Type::Base::kInt32}});
  }
}

}  // namespace

class TemplateLibrary::Loader {
 public:
  explicit Loader(YamlReader world_reader) : reader(std::move(world_reader)) {}

  YamlReader reader;
  std::vector<std::string> names;
  std::vector<SceneRule> scenes;
  std::optional<behaviour::Compiler> compiler;
  // The rows of a table share their conditions.
  std::map<std::pair<std::string, behaviour::ConditionUse>, behaviour::ConditionId> conditions;
};

TemplateLibrary::TemplateLibrary(const YamlNode& world, const schedule::CalendarRules& calendar,
                                 const YamlReader& reader)
    : loader_(std::make_unique<Loader>(reader)) {
  const ValueReader values(reader);
  TreeLoader trees(reader.diagnostics());
  trees.sources().file = reader.file();
  using enum ValueReader::Showing;
  trees.sources().attributes = values.declarations(world.find("attributes"), kAllowed);
  trees.sources().town_values = values.declarations(world.find("town"), kAllowed);
  if (trees.sources().town_values.size() > kTownValuesMax) {
    reader.error(world.find("town")->key_at,
                 fmt::format("a town has at most {} values; use fewer", kTownValuesMax));
  }
  declare_calendar(calendar, trees.sources());
  declare_gates(world.find("gates"), trees.sources());
  for (const YamlNode& entry : values.entries(world.find("methods"), "built-ins, or to 'cue'")) {
    trees.sources().methods[entry.key] = read_binding(entry, reader);
  }
  if (world.find("minds") != nullptr) trees.add_builtins(builtin_mind_trees());
  if (world.find("species") != nullptr) trees.add_builtins(builtin_creature_trees());
  add_templates(world.find("templates"), reader, trees);
  loader_->scenes = add_scene_trees(world.find("scenes"), reader, trees);
  if (std::ranges::count(trees.template_names(), "sit") == 0 && needs_sit(world)) {
    trees.add_builtins(builtin_seat_trees());
  }
  loader_->names.assign(trees.template_names().begin(), trees.template_names().end());
  loader_->compiler.emplace(trees.link());
  for (const std::string& weather : calendar.weathers) add_text(weather);
}

TemplateLibrary::~TemplateLibrary() = default;

std::span<const std::string> TemplateLibrary::names() const { return loader_->names; }

std::optional<behaviour::TreeId> TemplateLibrary::find(std::string_view name) const {
  const auto found = std::ranges::find(loader_->names, name);
  if (found == loader_->names.end()) return std::nullopt;
  return static_cast<behaviour::TreeId>(found - loader_->names.begin());
}

behaviour::Invocation TemplateLibrary::bind(behaviour::TreeId tree, const YamlNode* with) {
  const ValueReader values(loader_->reader);
  const auto& parameters = loader_->compiler->sources().trees[tree].parameters;
  std::vector<Operand> arguments;
  for (const YamlNode& entry : values.entries(with, "values for the template's parameters")) {
    const auto parameter = std::ranges::find(parameters, entry.key, &behaviour::Variable::name);
    arguments.push_back(parameter == parameters.end() ? values.literal(entry)
                                                      : values.literal_for(*parameter, entry));
    arguments.back().field = entry.key;
  }
  return loader_->compiler->invoke(tree, arguments, loader_->reader.file(),
                                   to_where(with == nullptr ? Position{} : with->at));
}

behaviour::ConditionId TemplateLibrary::condition(const YamlNode* node,
                                                  behaviour::ConditionUse use) {
  const YamlReader& reader = loader_->reader;
  if (node == nullptr) return behaviour::kNoCondition;
  if (!node->is_scalar()) {
    reader.error(node->at, "a condition is one line, such as `rain and not $town.curfew`");
    return behaviour::kNoCondition;
  }
  const std::pair key(node->text, use);
  if (const auto known = loader_->conditions.find(key); known != loader_->conditions.end()) {
    return known->second;
  }
  if (code().conditions.size() >= kConditionsMax) {
    reader.error(node->at, fmt::format("a world has at most {} different conditions; use fewer",
                                       kConditionsMax));
    return behaviour::kNoCondition;
  }
  const std::size_t complaints = loader_->compiler->findings().size();
  const Operand operand = ValueReader(reader).expression(node);
  const behaviour::ConditionId id =
      loader_->compiler->add_condition(operand, use, reader.file(), to_where(node->at));
  // A wrong one is compiled again, so that it is reported wherever it stands.
  if (operand.kind != Operand::Kind::kUnreadable &&
      complaints == loader_->compiler->findings().size()) {
    loader_->conditions.emplace(key, id);
  }
  return id;
}

std::vector<std::byte> TemplateLibrary::attribute_bytes(const std::string& name,
                                                        const YamlNode& value) {
  const behaviour::Variable variable{name, code().attributes.at(name).type};
  const Operand literal = ValueReader(loader_->reader).literal_for(variable, value);
  return loader_->compiler->attribute_bytes(name, literal, loader_->reader.file(),
                                            to_where(value.at));
}

const behaviour::Sources& TemplateLibrary::sources() const { return loader_->compiler->sources(); }

const behaviour::Code& TemplateLibrary::code() const { return loader_->compiler->code(); }

std::span<const SceneRule> TemplateLibrary::scenes() const { return loader_->scenes; }

std::vector<TemplateLibrary::GivenName> TemplateLibrary::names_given_to(
    std::string_view module) const {
  std::vector<GivenName> uses;
  for (const behaviour::Finding& finding : loader_->compiler->findings()) {
    if (finding.kind != behaviour::Finding::Kind::kModuleName) continue;
    if (behaviour::find_word(finding.message)->module != module) continue;
    uses.push_back(
        {finding.message, finding.name, finding.file, to_position(finding.at), finding.known});
  }
  return uses;
}

void TemplateLibrary::add_text(std::string_view text) { loader_->compiler->intern(text); }

void TemplateLibrary::add_animation(std::string_view name) {
  loader_->compiler->add_animation(name);
}

behaviour::Program TemplateLibrary::finish(
    std::span<const std::string_view> places,
    const std::function<bool(const std::string&)>& is_person) {
  using enum behaviour::Finding::Kind;
  Diagnostics& found = loader_->reader.diagnostics();
  std::vector<behaviour::Finding> findings;
  for (const behaviour::Finding& finding : loader_->compiler->findings()) {
    const bool may_be_person = finding.kind == kPlace || finding.kind == kWayToFace;
    if (!may_be_person || !is_person(finding.name)) findings.push_back(finding);
  }
  report_findings(findings, Setting::kInWorld, found);
  std::vector<std::string_view> known = {"spot", "post", "waypoint", "home"};
  known.insert(known.end(), places.begin(), places.end());
  for (const behaviour::Finding& finding : findings) {
    if (finding.kind != kPlace) continue;
    if (std::ranges::find(places, finding.name) != places.end()) continue;
    found.error(finding.file, to_position(finding.at),
                fmt::format("there is no place or tag {} to go to; {}", quote(finding.name),
                            suggest(finding.name, known)));
  }
  return loader_->compiler->finish();
}

}  // namespace townsfolk::world
