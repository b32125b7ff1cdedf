#include "server/host/standalone/example_town.h"

#include <fmt/core.h>

#include <stdexcept>
#include <string>

#include "base/file_scope.h"
#include "server/store/files/state_folder.h"

namespace townsfolk::host {
namespace {

// Returns NAME for PREFIX/share/townsfolk/examples/NAME/world.yaml, and "" for any other world.
std::string installed_example_name(const std::filesystem::path& world_file) {
  const std::filesystem::path folder = base::FileScope::identity(world_file).parent_path();
  const bool installed = folder.parent_path().native().ends_with("/share/townsfolk/examples");
  return installed ? folder.filename().string() : "";
}

// A folder without a save is left from an interrupted move, so it is used again.
std::filesystem::path free_example_folder(const store::StateFolder& state) {
  for (int number = 1;; ++number) {
    std::filesystem::path folder = state.path() / fmt::format("example-{}", number);
    if (!exists(folder / state.save().filename())) return folder;
  }
}

}  // namespace

absl::Status check_same_town(const std::filesystem::path& saved_world_file,
                             const std::filesystem::path& wanted_world_file) {
  const std::string saved_example = installed_example_name(saved_world_file);
  if (wanted_world_file.empty() || saved_example == installed_example_name(wanted_world_file)) {
    return absl::OkStatus();
  }
  if (!saved_example.empty()) {
    return absl::AlreadyExistsError("the state folder holds the town of another example");
  }
  return absl::FailedPreconditionError(fmt::format(
      "the state folder holds your town from {0}, and {1} is an example. Nothing was changed; set "
      "`world` to {0}, or give the example another `state` folder",
      saved_world_file.string(), wanted_world_file.string()));
}

bool saved_town_is_another_example(const absl::Status& status) {
  return absl::IsAlreadyExists(status);
}

absl::Status set_example_aside(const std::filesystem::path& state_folder, const store::Log& log) {
  try {
    const store::StateFolder state(state_folder, /*syncs=*/true);
    const std::filesystem::path aside = free_example_folder(state);
    create_directory(aside, state_folder);
    for (const auto& file : state.files_beside_save()) rename(file, aside / file.filename());
    state.sync();
    // The save is moved last, so that the next start finishes an interrupted move.
    rename(state.save(), aside / state.save().filename());
    state.sync();
    log.info(fmt::format("the saved town was an example's, and is now in {}; a new town begins",
                         aside.string()));
    return absl::OkStatus();
  } catch (const std::runtime_error& error) {
    return absl::FailedPreconditionError(
        fmt::format("cannot set the example's saved town aside: {}", error.what()));
  }
}

}  // namespace townsfolk::host
