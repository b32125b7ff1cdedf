#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/store/recording/recorder.h"
#include "server/store/saves/save_manager.h"

namespace townsfolk::store {

std::shared_ptr<const world::World> load_or_throw(
    const std::filesystem::path& file, std::shared_ptr<const world::World> previous = nullptr);
proto::Command spawn_visitor();
// Every file's bytes, by its name.
std::map<std::string, std::string> contents_of(const std::filesystem::path& folder);
void overwrite(const std::filesystem::path& file, std::string_view bytes);
// Returns one line for each row, with | between the columns. The SQL may change the file.
std::string run_sql(const std::filesystem::path& file, const char* sql, int columns = 1);

// A town in a state folder, as a server stores it. Destroying it leaves the files that a kill would
// leave.
class KeptTown {
 public:
  // The world file is read only if the folder has no town.
  KeptTown(const std::filesystem::path& world_file, Options options);

  // Returns whether the journal kept the commands, as apply() does.
  bool tick(std::vector<proto::Command> commands = {});
  bool apply(const std::vector<proto::Command>& commands);
  // Runs ticks. Every few ticks it spawns a visitor and moves a player.
  void run(int ticks);
  void reload(const std::filesystem::path& world_file);
  void stop();

  const sim::Simulation& town() const { return *town_; }
  std::uint64_t hash() const { return town_->state_hash(); }
  SaveManager& save_manager() { return save_manager_; }
  const std::string& warnings() const { return warnings_; }

 private:
  void note(const Entry& entry);
  bool end_round(const proto::Changes& changes);

  std::string warnings_;
  Log log_{[](std::string_view) {}, [this](std::string_view line) { warnings_ += line; }};
  SaveManager save_manager_;
  std::optional<Recorder> recorder_;
  std::shared_ptr<const world::World> world_;
  std::unique_ptr<sim::Simulation> town_;
  bool just_restored_ = false;
};

}  // namespace townsfolk::store
