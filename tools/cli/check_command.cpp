#include "tools/cli/json_output.h"
#include "tools/cli/world_arguments.h"

namespace townsfolk::cli {
namespace {

struct CheckArguments {
  WorldArguments world;
  bool json = false;
};

Json diagnostics_json(std::span<const world::Diagnostic> list) {
  Json items = Json::array();
  for (const auto& [file, at, message] : list) {
    items.push_back(
        {{"file", file}, {"line", at.line}, {"column", at.column}, {"message", message}});
  }
  return items;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

int run_check(const CheckArguments& arguments) {
  const auto [world, found] = arguments.world.load();
  if (arguments.json) {
    print_json({{"ok", found.ok()},
                {"errors", diagnostics_json(found.errors())},
                {"warnings", diagnostics_json(found.warnings())}});
  } else if (world) {
    fmt::print("{}{} is sound: {}, {}, {}.\n", found.text(), world::quote(world->name),
               counted(world->npc_count(), "NPC"), counted(world->places.size(), "place"),
               counted(found.warning_count(), "warning"));
  } else {
    fmt::print("{}{}, {}.\n", found.text(), counted(found.error_count(), "error"),
               counted(found.warning_count(), "warning"));
  }
  return found.ok() ? kSuccess : kFailure;
}

Command describe_check() {
  const auto arguments = std::make_shared<CheckArguments>();
  std::vector<Option> options = arguments->world.loading_options();
  options.push_back({"--json", "", "Print the result as JSON", &arguments->json});
  return {"check", "Report every mistake in a world, with its place and its remedy",
          "townsfolk check my-town/world.yaml", options,
          [arguments] { return run_check(*arguments); }};
}

const Registration kCheck(describe_check);

}  // namespace
}  // namespace townsfolk::cli
