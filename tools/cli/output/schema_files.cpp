#include "tools/cli/output/schema_files.h"

#include <absl/strings/str_replace.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "server/world/keys/world_keys.h"
#include "tools/cli/framework/settings.h"
#include "tools/cli/output/json_output.h"
#include "tools/generator/json_schema.h"
#include "tools/scenario/format/keys.h"

namespace townsfolk::cli {
namespace {

Json or_empty_file(Json schema) {
  schema["type"] = Json::array({"object", "null"});
  return schema;
}

// An included file may be empty.
Json world_schema() {
  return or_empty_file(generator::json_schema("A Townsfolk world", world::kWorldKeys));
}

Json tree_schema() {
  return generator::json_schema("A Townsfolk behaviour tree", world::kTreeFileKeys);
}

Json test_schema() {
  return generator::json_schema("Tests of a Townsfolk town", scenario::kTestFileKeys);
}

Json settings_schema() {
  const std::vector<SettingKey> settings = setting_keys(registered_commands());
  std::vector<world::Key> keys;
  keys.reserve(settings.size());
  for (const auto& [name, shape, doc] : settings) keys.push_back({name, shape, doc});
  Json schema = or_empty_file(generator::json_schema("Townsfolk settings", keys));
  // A key may be spelled with hyphens, as its flag is.
  for (const SettingKey& setting : settings) {
    const std::string flag = absl::StrReplaceAll(setting.name, {{"_", "-"}});
    if (flag == setting.name) continue;
    schema["patternProperties"]["^" + flag + "$"]["$ref"] = "#/properties/" + setting.name;
  }
  return schema;
}

struct SchemaKind {
  std::string_view name;
  Json (*make)();
};

constexpr SchemaKind kSchemaKinds[] = {{"world", world_schema},
                                       {"tree", tree_schema},
                                       {"test", test_schema},
                                       {"settings", settings_schema}};

}  // namespace

std::vector<std::string_view> schema_kinds() {
  std::vector<std::string_view> names;
  for (const SchemaKind& kind : kSchemaKinds) names.push_back(kind.name);
  return names;
}

std::optional<std::string> schema_text(std::string_view kind) {
  const auto* found = std::ranges::find(kSchemaKinds, kind, &SchemaKind::name);
  if (found == std::end(kSchemaKinds)) return std::nullopt;
  return found->make().dump(2) + '\n';
}

std::string schema_file_name(std::string_view kind) { return fmt::format("{}.schema.json", kind); }

absl::StatusOr<std::vector<std::string>> write_schemas(const std::filesystem::path& folder,
                                                       ExistingFiles existing) {
  std::error_code failure;
  if (std::filesystem::create_directories(folder, failure); failure) {
    return absl::InvalidArgumentError(
        fmt::format("cannot make the folder {}: {}", folder.string(), failure.message()));
  }
  std::vector<std::string> files;
  for (const std::string_view kind : schema_kinds()) {
    const std::string& file = files.emplace_back(folder / schema_file_name(kind));
    if (existing == ExistingFiles::kKeep && std::filesystem::exists(file, failure)) continue;
    const std::string text = *schema_text(kind);
    if (!(std::ofstream(file) << text).flush()) {
      return absl::InvalidArgumentError(
          fmt::format("cannot write {}: {}", file, std::strerror(errno)));
    }
  }
  return files;
}

}  // namespace townsfolk::cli
