#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/cluster/config/clock.h"
#include "server/cluster/transport/archive.h"
#include "server/sim/town/district.h"

// Backups of the town from before each change of its world. The server that changes the config adds
// the backup to the list. Each district's next holder then copies the district's checkpoint and
// log, before it applies the change. Each call may throw Unavailable and ClusterError.
namespace townsfolk::cluster {

inline constexpr std::size_t kBackupsKept = 3;

struct Backup {
  // The config's generation after the change. The first backup is number 1.
  std::uint64_t number = 0;
  // The hash of the world before the change, copied from the config.
  std::uint64_t sources_hash = 0;
  std::vector<std::uint64_t> world_parts;
  // The town's clock at the change.
  TownClock town_clock;
  // If the change was a restore, the number of the backup that was restored.
  std::optional<std::uint64_t> replaced_by;
};

// Backups, oldest first.
using Backups = std::vector<Backup>;

// `generation` is the config's. A backup with a higher number belongs to a change that never
// finished, and is left out.
Backups read_backups(Archive& archive, const Subjects& subjects, std::uint64_t generation);
void write_backups(Archive& archive, const Subjects& subjects, const Backups& backups);
// Returns null if no backup has that number.
const Backup* find_backup(const Backups& backups, std::uint64_t number);
// Returns the newest kBackupsKept backups, and any older one that is being restored.
Backups backups_to_keep(Backups backups);

// One district's part of a backup.
class DistrictBackup {
 public:
  DistrictBackup(Archive& archive, const Subjects& subjects, std::uint64_t number,
                 sim::DistrictId district)
      : archive_(archive), subject_(subjects.of("blob", "backup", number, district)) {}

  void write(std::string_view bytes, const Archive::AfterPart& after_part);
  std::string read(const Archive::AfterPart& after_part);
  // Returns the sequence numbers of the backup's parts. Throws ClusterError if it was never
  // written.
  std::vector<std::uint64_t> parts();
  // Removes the parts that come before that sequence number in the blob stream.
  void purge_before(std::uint64_t sequence);

 private:
  std::string index_subject() const { return subject_ + ".index"; }

  Archive& archive_;
  std::string subject_;
};

}  // namespace townsfolk::cluster
