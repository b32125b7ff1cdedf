#include "tools/cli/framework/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>

#include "server/net/security/keys.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::cli {
namespace {

constexpr std::int64_t kSettingsFormat = 1;
constexpr const char* kConfigFlag = "--config";
constexpr const char* kShowFlag = "--show-settings";
constexpr std::string_view kVariablePrefix = "TOWNSFOLK_";
// These variables are not settings. Other parts of the program, or its tests, read them.
constexpr std::array<std::string_view, 6> kOtherVariables = {
    "TOWNSFOLK_CACHE", "TOWNSFOLK_CONFIG",  "TOWNSFOLK_KEY",
    "TOWNSFOLK_TOKEN", "TOWNSFOLK_PROGRAM", "TOWNSFOLK_SHARED"};

// The error in a value, if there is one.
using Mistake = std::optional<std::string>;

// Numbers are always decimal. CLI11 would read 010 as eight.
template <typename Number>
Mistake store_number(const Option& option, const std::string& text, Number& number) {
  constexpr bool kWhole = std::is_integral_v<Number>;
  bool valid = false;
  if constexpr (kWhole) {
    valid = absl::SimpleAtoi(text, &number);
  } else {
    valid = absl::SimpleAtod(text, &number);
  }
  const auto value = static_cast<double>(number);
  if (valid && value >= option.least && value <= option.most) return std::nullopt;
  return fmt::format("{} is not a {}number from {:.15g} to {:.15g}", world::quote(text),
                     kWhole ? "whole " : "", option.least, option.most);
}

Mistake store_switch(const std::string& text, bool& value) {
  const std::string word = absl::AsciiStrToLower(text);
  value = word == "true" || word == "yes" || word == "on" || word == "1";
  if (value || word == "false" || word == "no" || word == "off" || word == "0") return std::nullopt;
  return world::quote(text) + " is neither true nor false";
}

template <typename Value>
Mistake store_value(const Option& option, const std::string& text, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = text;
    return std::nullopt;
  } else if constexpr (std::is_same_v<Value, bool>) {
    return store_switch(text, value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return store_number(option, text, value);
  } else {
    return store_value(option, text, value.emplace());
  }
}

// Returns "tls_cert" for --tls-cert, and "world" for WORLD.
std::string key_of(const std::string& name) {
  const std::string bare = name.starts_with("--") ? name.substr(2) : name;
  return absl::StrReplaceAll(absl::AsciiStrToLower(bare), {{"-", "_"}});
}

std::string variable_of(const Option& option) {
  return std::string(kVariablePrefix) + absl::AsciiStrToUpper(key_of(option.name));
}

bool is_setting(const Option& option) {
  return option.name != kConfigFlag && option.name != kShowFlag;
}

// The options are listed by the key or the variable that sets them.
using OptionsByName = std::map<std::string, const Option*>;

OptionsByName options_by_key(const Command& command) {
  OptionsByName options;
  for (const Option& option : command.options) {
    if (is_setting(option)) options[key_of(option.name)] = &option;
  }
  return options;
}

bool takes_list(const Option& option) { return option.value_name.ends_with("[,...]"); }

template <typename Value>
bool stores(const Option& option) {
  return std::holds_alternative<Value*>(option.value) ||
         std::holds_alternative<std::optional<Value>*>(option.value);
}

world::Shape shape_of_option(const Option& option) {
  namespace shape = world::shape;
  // A switch may also be 1 or 0.
  if (std::holds_alternative<bool*>(option.value))
    return shape::either(shape::kFlag, shape::kWhole);
  if (stores<std::int64_t>(option)) return shape::kWhole;
  if (stores<double>(option)) return shape::kNumber;
  return takes_list(option) ? shape::kTexts : shape::kText;
}

std::string suggest_among(std::string_view unknown, const OptionsByName& options) {
  std::vector<std::string_view> names;
  names.reserve(options.size());
  for (const auto& [name, option] : options) names.push_back(name);
  return world::suggest(unknown, names);
}

// A list is joined with commas, and a path is relative to the file.
std::string text_of_node(const Option& option, const world::YamlNode& node,
                         const world::YamlReader& read) {
  if (node.is_null() || (node.is_scalar() && node.text.empty())) {
    read.error(node.key_at, world::quote(node.key) + " has no value; give it one, or remove it");
    return {};
  }
  std::string text;
  if (node.is_list() && takes_list(option)) {
    for (const world::YamlNode& item : node.items) {
      text += (text.empty() ? "" : ",") + read.text(&item).value_or("");
    }
    return text;
  }
  text = read.text(&node).value_or("");
  const std::string& kind = option.value_name;
  if (kind != "FILE" && kind != "DIR" && kind != "POLICY") return text;
  return std::filesystem::path(read.file()).parent_path() / text;
}

void read_settings_file(const Command& command, const world::YamlReader& read,
                        std::vector<Setting>& settings) {
  std::optional<std::string> text = world::read_text_file(read.file(), read.diagnostics());
  if (!text) return;
  const auto root = world::parse_yaml(*std::move(text), read.file(), read.diagnostics());
  if (!root || root->is_null()) return;
  if (!root->is_map()) {
    return read.error(root->at, "settings are lines such as `listen: 127.0.0.1:7400`");
  }
  const world::YamlNode* format = root->find("format");
  if (read.integer(format, 1, INT32_MAX) > kSettingsFormat) {
    return read.error(format->at, "these settings are in a later format; use a newer Townsfolk");
  }

  const OptionsByName options = options_by_key(command);
  for (const world::YamlNode& node : root->items) {
    if (&node == format) continue;
    const auto found = options.find(key_of(node.key));
    if (found == options.end()) {
      read.error(node.key_at, fmt::format("there is no setting {}; {}", world::quote(node.key),
                                          suggest_among(node.key, options)));
    } else if (std::ranges::count(settings, found->second, &Setting::option) > 0) {
      read.error(node.key_at, world::quote(found->first) + " is given twice; remove one");
    } else {
      settings.push_back({found->second, text_of_node(*found->second, node, read),
                          fmt::format("{}:{}:{}", read.file(), node.at.line, node.at.column)});
    }
  }
}

// An unknown variable causes only a warning, because Kubernetes makes variables from the name of a
// service.
Mistake read_environment(const Command& command, std::vector<Setting>& settings) {
  OptionsByName options;
  for (const Option& option : command.options) {
    if (is_setting(option)) options[variable_of(option)] = &option;
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view line = *entry;
    const std::string name(line.substr(0, line.find('=')));
    if (!name.starts_with(kVariablePrefix) || std::ranges::count(kOtherVariables, name) > 0) {
      continue;
    }
    const auto found = options.find(name);
    if (found == options.end()) {
      hold_warning(fmt::format("the variable {} is no setting, and is ignored; {}",
                               world::quote(name), suggest_among(name, options)));
    } else if (line.size() <= name.size() + 1) {
      return name + " is set but empty; give it a value, or unset it";
    } else {
      settings.push_back({found->second, std::string(line.substr(name.size() + 1)), name});
    }
  }
  return std::nullopt;
}

const Setting* last_setting(const std::vector<Setting>& settings, std::string_view name) {
  const auto found = std::find_if(settings.rbegin(), settings.rend(),
                                  [name](const Setting& one) { return one.option->name == name; });
  return found == settings.rend() ? nullptr : &*found;
}

// The settings with the lowest priority come first.
Mistake gather_settings(const Command& command, const std::vector<Setting>& flags,
                        std::vector<Setting>& settings) {
  const Setting* flag = last_setting(flags, kConfigFlag);
  const char* file = flag != nullptr ? flag->text.c_str() : std::getenv("TOWNSFOLK_CONFIG");
  if (file != nullptr) {
    if (*file == '\0') return "the name of the settings file is empty";
    world::Diagnostics found;
    read_settings_file(command, world::YamlReader(file, found), settings);
    if (!found.ok()) return std::string(absl::StripAsciiWhitespace(found.text()));
  }
  // A variable overrides the file, even if one holds the key and the other names a key file.
  if (std::getenv(net::kKeyVariable) != nullptr) {
    std::erase_if(settings, [](const Setting& one) { return one.option->name == "--key-file"; });
  }
  return read_environment(command, settings);
}

// The output has the form of a settings file, but its paths are relative to the current folder.
void show_settings(const Command& command, const std::vector<Setting>& settings) {
  for (const Option& option : command.options) {
    const Setting* setting = last_setting(settings, option.name);
    if (setting == nullptr || !is_setting(option)) continue;
    const std::string text =
        option.shown_as != nullptr ? option.shown_as(setting->text) : setting->text;
    fmt::print("{}: '{}'  # {}\n", key_of(option.name), absl::StrReplaceAll(text, {{"'", "''"}}),
               setting->origin);
  }
}

}  // namespace

Command with_settings(Command command) {
  struct Values {
    std::string file;
    bool show = false;
  };
  const auto values = std::make_shared<Values>();
  command.options.push_back(
      {kConfigFlag, "FILE",
       "YAML that gives any option above, as `key_file: x`. So does TOWNSFOLK_KEY_FILE=x. A flag "
       "beats a variable, which beats the file",
       &values->file});
  command.options.push_back({kShowFlag, "",
                             "Print each setting that is given, and from where; then stop",
                             &values->show});
  command.run = [values, run = std::move(command.run)] { return run(); };
  command.has_settings = true;
  return command;
}

std::vector<SettingKey> setting_keys(const std::vector<Command>& commands) {
  OptionsByName options;
  std::map<std::string, std::vector<std::string>> readers;
  for (const Command& command : commands) {
    if (!command.has_settings) continue;
    for (const auto& [name, option] : options_by_key(command)) {
      options[name] = option;
      readers[name].push_back(command.name);
    }
  }
  std::vector<SettingKey> keys = {
      {"format", world::shape::kWhole, "The version of the file's format (default 1)."}};
  for (const auto& [name, option] : options) {
    keys.push_back(
        {name, shape_of_option(*option),
         fmt::format("{}. A setting of {}.", option->help, absl::StrJoin(readers[name], " and "))});
  }
  return keys;
}

int run_with_flags(const Command& command, const std::vector<Setting>& flags) {
  std::vector<Setting> settings;
  if (command.has_settings) {
    if (const Mistake mistake = gather_settings(command, flags, settings)) {
      return bad_usage(*mistake);
    }
  }
  settings.insert(settings.end(), flags.begin(), flags.end());
  for (const auto& [option, text, origin] : settings) {
    const Mistake mistake = std::visit(
        [&one = *option, &given = text](auto* value) { return store_value(one, given, *value); },
        option->value);
    if (mistake) return bad_usage(origin + ": " + *mistake);
    note_origin(option->name, origin);
  }
  if (last_setting(settings, kShowFlag) != nullptr) {
    show_settings(command, settings);
    log_held_warnings();
    return kSuccess;
  }
  for (const Option& option : command.options) {
    if (!option.is_needed() || last_setting(settings, option.name) != nullptr) continue;
    return bad_usage(fmt::format("{} is required: give it here, as {}, or as `{}` in --config FILE",
                                 option.name, variable_of(option), key_of(option.name)));
  }
  return command.run();
}

}  // namespace townsfolk::cli
