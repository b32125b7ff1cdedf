#include "server/world/rules/life_rules.h"
#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/output_file.h"
#include "tools/report/ground_picture.h"

namespace townsfolk::cli {
namespace {

struct CheckArguments {
  WorldArguments world;
  std::optional<std::string> picture;
  bool json = false;
};

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// The text ends with a comma, or is empty.
std::string creatures_of(const world::World& world) {
  if (!world.life) return "";
  std::size_t creatures = 0;
  for (const world::Species& kind : world.life->species) creatures += kind.count;
  return fmt::format(" {} in {},", counted(creatures, "creature"),
                     counted(world.life->habitats.size(), "habitat"));
}

bool write_picture(const std::string& path, const world::World& world) {
  if (const auto error = overwrite_error({{"--picture", path}}, world.files)) {
    fail(*error);
    return false;
  }
  OutputFile file(path);
  file.stream() << report::draw_ground_picture(world);
  return file.flush();
}

int run_check(CheckArguments& arguments) {
  // A policy is checked if one is named, and never trained.
  arguments.world.needs_policy = arguments.world.policy.has_value();
  bool has_picture = false;
  if (arguments.picture) {
    arguments.world.on_laid_out = [&](const world::World& laid_out) {
      has_picture = write_picture(*arguments.picture, laid_out);
    };
  }
  const auto [world, found] = arguments.world.load();
  if (arguments.json) {
    print_json(diagnostics_json(found));
  } else if (world) {
    fmt::print("{}{} is sound: {}, {},{} {}.\n", found.text(), world::quote(world->name),
               counted(world->npc_count(), "NPC"), counted(world->places.size(), "place"),
               creatures_of(*world), counted(found.warning_count(), "warning"));
  } else {
    fmt::print("{}{}, {}.\n", found.text(), counted(found.error_count(), "error"),
               counted(found.warning_count(), "warning"));
  }
  return found.ok() && has_picture == arguments.picture.has_value() ? kSuccess : kFailure;
}

Command describe_check() {
  const auto arguments = std::make_shared<CheckArguments>();
  std::vector<Option> options = arguments->world.loading_options();
  options.push_back({"--policy", "POLICY", "Check this policy file against the world too",
                     &arguments->world.policy});
  options.push_back({"--picture", "FILE.svg",
                     "Draw the ground and the places as they were understood",
                     &arguments->picture});
  options.push_back({"--json", "", "Print the result as JSON", &arguments->json});
  return {"check", "Report every mistake in a world, with its place and its remedy",
          "townsfolk check my-town/world.yaml", options,
          [arguments] { return run_check(*arguments); }};
}

const Registration kCheck(describe_check);

}  // namespace
}  // namespace townsfolk::cli
