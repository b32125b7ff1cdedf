#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "server/world/rules/world.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/schema_files.h"
#include "tools/generator/new_town.h"

namespace townsfolk::cli {
namespace {

constexpr std::string_view kSchemaFolderName = "schemas";

struct NewArguments {
  std::string folder;
  std::int64_t npcs = 2000;
  std::int64_t seed = 1;
  bool plain = false;
  bool json = false;
};

int run_new(const NewArguments& arguments) {
  namespace fs = std::filesystem;
  const fs::path world_file = fs::path(arguments.folder) / generator::kWorldFileName;
  const fs::path map_file = fs::path(arguments.folder) / generator::kMapFileName;
  std::error_code failure;
  for (const fs::path& file : {world_file, map_file}) {
    if (!fs::exists(file, failure)) continue;
    return fail(fmt::format("{} already exists; remove it, or name another folder", file.string()));
  }
  if (fs::create_directories(arguments.folder, failure); failure) {
    return fail(fmt::format("cannot make the folder {}: {}", arguments.folder, failure.message()));
  }

  const auto schemas =
      write_schemas(fs::path(arguments.folder) / kSchemaFolderName, ExistingFiles::kKeep);
  if (!schemas.ok()) return fail(std::string(schemas.status().message()));

  const auto make = arguments.plain ? generator::make_plain_town : generator::make_town;
  generator::NewTown town = make(arguments.npcs, arguments.seed);
  town.world_text.insert(0, fmt::format("# yaml-language-server: $schema={}/{}\n",
                                        kSchemaFolderName, schema_file_name("world")));
  for (const auto& [file, text] :
       {std::tie(map_file, town.map_text), std::tie(world_file, town.world_text)}) {
    if ((std::ofstream(file) << text).flush()) continue;
    const std::string cause = std::strerror(errno);
    fs::remove(map_file, failure);
    fs::remove(world_file, failure);
    return fail(fmt::format("cannot write {}: {}", file.string(), cause));
  }

  if (arguments.json) {
    print_json({{"world", world_file.string()},
                {"map", map_file.string()},
                {"schemas", *schemas},
                {"npcs", arguments.npcs},
                {"ground_m2", town.ground_m2}});
  } else {
    fmt::print("Wrote {0} and {1}: {2} NPCs on {3:.0f} m² of streets.\nNext: townsfolk serve {0}\n",
               world_file.string(), map_file.string(), arguments.npcs, town.ground_m2);
  }
  return kSuccess;
}

Command describe_new() {
  const auto arguments = std::make_shared<NewArguments>();
  return {"new",
          "Write a town of streets, homes, stalls and stages, to start from",
          "townsfolk new my-town --npcs 5000",
          {{"DIR", "FOLDER", "Where to write world.yaml, its map and the schemas for editors",
            &arguments->folder},
           {"--npcs", "N", "How many live there (default 2000)", &arguments->npcs, false, 1,
            world::kNpcsMax},
           {"--seed", "N", "Another seed gives another town (default 1)", &arguments->seed, false,
            0, 0x1p63},
           {"--plain", "", "Leave out the seats, queues and groups", &arguments->plain},
           {"--json", "", "Print the result as JSON", &arguments->json}},
          [arguments] { return run_new(*arguments); }};
}

const Registration kNew(describe_new);

}  // namespace
}  // namespace townsfolk::cli
