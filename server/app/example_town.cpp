#include "server/app/example_town.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "server/app/log.h"
#include "server/nav/level/file_scope.h"
#include "server/store/files/state_folder.h"

namespace townsfolk::app {
namespace {

// How the names of the store's files begin, but for the save. Any other file is the operator's.
constexpr std::array<std::string_view, 4> kStoreFilePrefixes = {"journal-", "unused-journal-",
                                                                "previous.sqlite", "before-change"};

// "town" for PREFIX/share/townsfolk/examples/town/world.yaml. Empty for any other world.
std::string installed_example_name(const std::filesystem::path& world_file) {
  const std::filesystem::path folder = nav::FileScope::identity(world_file).parent_path();
  const bool installed = folder.parent_path().native().ends_with("/share/townsfolk/examples");
  return installed ? folder.filename().string() : "";
}

// A folder with no save is one whose move was cut short, and so it is used again.
std::filesystem::path free_example_folder(const store::StateFolder& state) {
  for (int number = 1;; ++number) {
    std::filesystem::path folder = state.path() / fmt::format("example-{}", number);
    if (!exists(folder / state.save().filename())) return folder;
  }
}

std::vector<std::filesystem::path> files_beside_the_save(const store::StateFolder& state) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(state.path())) {
    const std::string name = entry.path().filename();
    const auto begins_name = [&name](std::string_view prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(kStoreFilePrefixes, begins_name)) files.push_back(entry.path());
  }
  // The newest journal goes first, so that what is left at any moment can still be restored.
  std::ranges::sort(files, std::greater{});
  return files;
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

absl::Status set_example_aside(const std::filesystem::path& state_folder) {
  try {
    const store::StateFolder state(state_folder, /*syncs=*/true);
    const std::filesystem::path aside = free_example_folder(state);
    create_directory(aside, state_folder);
    for (const auto& file : files_beside_the_save(state)) rename(file, aside / file.filename());
    state.sync();
    // The save goes last, so that the next start finishes a move that was cut short.
    rename(state.save(), aside / state.save().filename());
    state.sync();
    log_info(fmt::format("the saved town was an example's, and is now in {}; a new town begins",
                         aside.string()));
    return absl::OkStatus();
  } catch (const std::runtime_error& error) {
    return absl::FailedPreconditionError(
        fmt::format("cannot set the example's saved town aside: {}", error.what()));
  }
}

}  // namespace townsfolk::app
