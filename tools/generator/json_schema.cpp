#include "tools/generator/json_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "server/world/trees/node_forms.h"

namespace townsfolk::generator {
namespace {

using Json = nlohmann::ordered_json;
using world::Key;
using world::Keys;
using world::Shape;

// Not every validator expands YAML's merges, so this key is allowed in every map.
constexpr const char* kMergeKey = "<<";

// The loaders give a single value its type, so they take "3" for a number, 3 for a name and `yes`
// for true. A validator goes by the types of YAML 1.2.
constexpr std::string_view kSingleValues = R"json({
  "text": {"type": ["string", "number", "boolean"]},
  "number": {"type": ["number", "string"], "pattern": "^[-+. _eE]*[0-9][-+. _eE0-9]*$"},
  "whole_number": {"type": ["integer", "string"], "pattern": "^[-+. _eE]*[0-9][-+. _eE0-9]*$"},
  "flag": {"anyOf": [{"type": "boolean"}, {"type": "string",
    "pattern": "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$"}]},
  "duration": {"anyOf": [{"type": "string", "pattern": "^[^A-Za-z]*[0-9].*[A-Za-z]|^0$"}, {"const": 0}]},
  "time_of_day": {"type": "string", "pattern": "[^0-9. ]"}
})json";

Json reference_to(std::string_view name) {
  return {{"$ref", fmt::format("#/definitions/{}", name)}};
}

Json any_of(std::initializer_list<Json> choices) { return {{"anyOf", Json::array_t(choices)}}; }

Json having(std::string_view key) { return {{"required", Json::array({key})}}; }

Json having_any(world::Words keys) {
  Json choices = Json::array();
  for (const std::string_view key : keys) choices.push_back(having(key));
  return {{"type", "object"}, {"anyOf", choices}};
}

// A map that has a merge may get its required keys from that.
void require_keys(Keys keys, Json& schema) {
  for (const Key& key : keys) {
    if (!key.required) continue;
    schema["if"] = having(kMergeKey);
    if (key.unless.empty()) {
      schema["else"]["required"].push_back(key.name);
    } else {
      schema["else"]["allOf"].push_back(any_of({having(key.name), having(key.unless)}));
    }
  }
}

// A regular expression for the keys' names.
std::string any_name_of(Keys keys) {
  std::string names;
  for (const Key& key : keys) names += fmt::format("{}{}", names.empty() ? "" : "|", key.name);
  return fmt::format("^({})$", names);
}

// The keys that a map may have, and must have, once it has this node's key.
Json limits_of(const world::NodeForm& form) {
  std::vector<Key> allowed = form.keys;
  allowed.insert(allowed.end(), {world::kWeightKey, Key{kMergeKey}});
  Json limits = {{"propertyNames", {{"pattern", any_name_of(allowed)}}}};
  require_keys(form.keys, limits);
  return limits;
}

// Each table of keys becomes one definition, which is named by the path of its first use.
class SchemaWriter {
 public:
  Json document(std::string_view title, Keys keys) {
    Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
    schema.update(map_with(keys, ""));
    require_keys(keys, schema);
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  // No key is required by the result.
  Json map_with(Keys keys, const std::string& path) {
    Json properties = Json::object();
    for (const Key& key : keys) {
      const std::string name(key.name);
      Json property = {{"description", key.doc}};
      property.update(value(key.shape, path.empty() ? name : fmt::format("{}.{}", path, name)));
      properties[name] = std::move(property);
    }
    return {{"type", "object"},
            {"properties", properties},
            {"patternProperties", {{fmt::format("^{}$", kMergeKey), true}}},
            {"additionalProperties", false}};
  }

  Json table(Keys keys, const std::string& path) {
    // A key may be called `text`, like a kind of value, and may have two tables.
    std::string name = path;
    while (definitions_.contains(name)) name += '_';
    const auto [known, fresh] = table_names_.emplace(keys.data(), name);
    if (fresh) {
      Json& schema = definitions_[name];
      schema = map_with(keys, path);
      require_keys(keys, schema);
    }
    return reference_to(known->second);
  }

  Json single_value(const char* name) {
    definitions_[name] = single_values_.at(name);
    return reference_to(name);
  }

  Json part(const Shape* shape, Keys keys, const std::string& path) {
    return shape != nullptr ? value(*shape, path) : table(keys, path);
  }

  Json list(const Shape& shape, const std::string& path) {
    Json schema = {{"type", shape.least > 0 ? Json("array") : Json::array({"array", "null"})},
                   {"items", part(shape.inner, shape.keys, path)}};
    if (shape.least > 0) schema["minItems"] = shape.least;
    if (shape.most > 0) schema["maxItems"] = shape.most;
    return schema;
  }

  Json value(const Shape& shape, const std::string& path) {
    using enum Shape::Kind;
    const auto inner = [&] { return part(shape.inner, shape.keys, path); };
    switch (shape.kind) {
      case kAny:
        break;
      case kEmpty:
        return {{"type", "null"}};
      case kText:
        return single_value("text");
      case kNumber:
        return single_value("number");
      case kWhole:
        return single_value("whole_number");
      case kFlag:
        return single_value("flag");
      case kDuration:
        return single_value("duration");
      case kTimeOfDay:
        return single_value("time_of_day");
      case kPattern:
        return {{"type", "string"}, {"pattern", shape.pattern}};
      case kWord:
        return {{"enum", Json::array_t(shape.words.begin(), shape.words.end())}};
      case kMap:
        return table(shape.keys, path);
      case kList:
        return list(shape, path);
      case kOneOrMore:
        return any_of({inner(), list(shape, path)});
      case kNamed:
        return {{"type", Json::array({"object", "null"})},
                {"patternProperties", {{fmt::format("^{}$", kMergeKey), true}}},
                {"additionalProperties", inner()}};
      case kEither:
        return any_of({inner(), part(shape.other, shape.keys, path)});
      case kMapIfItHas:
        return {
            {"if", having_any(shape.words)}, {"then", table(shape.keys, path)}, {"else", inner()}};
      case kNode:
      case kWeightedNode:
        define_nodes();
        return reference_to(shape.kind == kNode ? "node" : "weighted_node");
    }
    return Json::object();
  }

  // One map lists the keys of all nodes, so that an editor can offer them.
  void define_nodes() {
    if (definitions_.contains("node")) return;
    definitions_["node"] = {{"allOf", Json::array({reference_to("weighted_node")})},
                            {"dependencies", {{world::kWeightKey.name, false}}}};
    std::vector<Key> own;
    std::vector<Key> beside = {world::kWeightKey};
    Json limits = Json::object();
    for (const world::NodeForm& form : world::node_forms()) {
      own.push_back(form.key);
      limits[std::string(form.key.name)] = limits_of(form);
      std::ranges::copy_if(form.keys, std::back_inserter(beside), [&](const Key& key) {
        return key.name != form.key.name && std::ranges::count(beside, key.name, &Key::name) == 0;
      });
    }
    std::vector<Key> all = own;
    all.insert(all.end(), beside.begin(), beside.end());
    Json schema = map_with(all, "node");
    schema["dependencies"] = limits;
    schema["not"] = {{"type", "object"}, {"propertyNames", {{"pattern", any_name_of(beside)}}}};
    // A list is a sequence, and a node that needs no value can stand alone, as in `rest`.
    schema["type"] = Json::array({"object", "array", "string"});
    schema["items"] = reference_to("node");
    schema["pattern"] = any_name_of(own);
    definitions_["weighted_node"] = std::move(schema);
  }

  const Json single_values_ = Json::parse(kSingleValues);
  std::map<std::string, Json> definitions_;
  std::map<const Key*, std::string> table_names_;
};

}  // namespace

nlohmann::ordered_json json_schema(std::string_view title, Keys keys) {
  return SchemaWriter().document(title, keys);
}

}  // namespace townsfolk::generator
