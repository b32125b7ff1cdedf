#pragma once

#include <string>
#include <vector>

#include "server/world/yaml/keys.h"
#include "tools/cli/framework/command.h"

// A command's options, from the command line, and for a server from the environment and a file too.
namespace townsfolk::cli {

// One value for one option, as it was written.
struct Setting {
  const Option* option = nullptr;
  std::string text;
  // Where it was written: "--npcs", "TOWNSFOLK_NPCS" or "serve.yaml:3:7".
  std::string origin;
};

// Gives a command --config and --show-settings, and makes its other options settings: each can then
// come from a variable or from that file.
Command with_settings(Command command);

// A key of a settings file. This is a world::Key that owns its texts.
struct SettingKey {
  std::string name;
  world::Shape shape;
  std::string doc;
};

// The keys that a settings file may have for at least one of the commands.
std::vector<SettingKey> setting_keys(const std::vector<Command>& commands);

// Stores the values and runs the command, or else says what is wrong. Returns the exit status.
int run_with_flags(const Command& command, const std::vector<Setting>& flags);

}  // namespace townsfolk::cli
