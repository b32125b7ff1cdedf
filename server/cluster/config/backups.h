#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/cluster/config/clock.h"
#include "server/cluster/transport/archive.h"
#include "server/sim/town/district.h"

// Copies of the town from before each change of its world. The server that changes the config
// lists the backup. Each district's next holder then copies the district's checkpoint and log,
// before it applies the change. Each call may throw Unavailable and ClusterError.
namespace townsfolk::cluster {

inline constexpr std::size_t kBackupsKept = 3;

struct Backup {
  // The config's generation after the change, so the first is 1.
  std::uint64_t number = 0;
  // The world before the change, as the config had it.
  std::uint64_t sources_hash = 0;
  std::vector<std::uint64_t> world_parts;
  // The town's time at the change.
  TownClock town_clock;
  // The number of the backup that took this town's place, if the change was a restore.
  std::optional<std::uint64_t> replaced_by;
};

// Oldest first.
using Backups = std::vector<Backup>;

// Leaves out any of a change that did not reach the config, whose generation is given.
Backups read_backups(Archive& archive, const Subjects& subjects, std::uint64_t generation);
void write_backups(Archive& archive, const Subjects& subjects, const Backups& backups);
// Null if there is none of that number.
const Backup* find_backup(const Backups& backups, std::uint64_t number);
// The newest kBackupsKept, and one that is being restored.
Backups backups_to_keep(Backups backups);

// One district's part of a backup.
class DistrictBackup {
 public:
  DistrictBackup(Archive& archive, const Subjects& subjects, std::uint64_t number,
                 sim::DistrictId district)
      : archive_(archive), subject_(subjects.of("blob", "backup", number, district)) {}

  void write(std::string_view bytes, const Archive::AfterPart& after_part);
  std::string read(const Archive::AfterPart& after_part);
  // Throws ClusterError unless it has been written.
  std::vector<std::uint64_t> parts();
  // Removes what was written before that message of the blob stream.
  void purge_before(std::uint64_t sequence);

 private:
  std::string index_subject() const { return subject_ + ".index"; }

  Archive& archive_;
  std::string subject_;
};

}  // namespace townsfolk::cluster
