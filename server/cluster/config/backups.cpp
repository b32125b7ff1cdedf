#include "server/cluster/config/backups.h"

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

static void map_fields(Backup& value, pb::Backup& message, Mapping mapping) {
  TOWNSFOLK_MAP(number, sources_hash, world_parts, town_clock);
  if (message.has_replaced_by()) value.replaced_by = message.replaced_by();
  if (value.replaced_by) message.set_replaced_by(*value.replaced_by);
  mapping.require(!value.world_parts.empty(), "a backup's world");
}

struct BackupList {
  Backups backups;

  using Proto = pb::BackupList;
};

static void map_fields(BackupList& value, pb::BackupList& message, Mapping mapping) {
  TOWNSFOLK_MAP(backups);
}

Backups read_backups(Archive& archive, const Subjects& subjects, std::uint64_t generation) {
  const auto entry = archive.last(Archive::Stream::kLease, subjects.of("lease", "backups"));
  if (!entry) return {};
  Backups backups = decode_or_refuse<BackupList>("list of backups", entry->bytes).backups;
  std::erase_if(backups, [&](const Backup& backup) { return backup.number > generation; });
  return backups;
}

void write_backups(Archive& archive, const Subjects& subjects, const Backups& backups) {
  archive.append(subjects.of("lease", "backups"), encode(BackupList{backups}));
}

const Backup* find_backup(const Backups& backups, std::uint64_t number) {
  const auto found = std::ranges::find(backups, number, &Backup::number);
  return found == backups.end() ? nullptr : &*found;
}

Backups backups_to_keep(Backups backups) {
  if (backups.empty()) return backups;
  const Backup newest = backups.back();
  std::erase_if(backups, [&](const Backup& backup) {
    return backup.number + kBackupsKept <= newest.number && backup.number != newest.replaced_by;
  });
  return backups;
}

void DistrictBackup::write(std::string_view bytes, const Archive::AfterPart& after_part) {
  const std::vector<std::uint64_t> written = archive_.write_blob(subject_, bytes, after_part);
  pb::BackupIndex index;
  index.mutable_parts()->Assign(written.begin(), written.end());
  archive_.append(index_subject(), encode(index));
  purge_before(written.front());
}

std::string DistrictBackup::read(const Archive::AfterPart& after_part) {
  return archive_.read_blob(subject_, parts(), after_part);
}

std::vector<std::uint64_t> DistrictBackup::parts() {
  const auto index = archive_.last(Archive::Stream::kBlob, index_subject());
  if (!index) {
    throw ClusterError("the backup is incomplete, as JetStream has no " + index_subject() +
                       ": restore another one");
  }
  const auto listed = decode_or_refuse<pb::BackupIndex>("index of a backup", index->bytes);
  return {listed.parts().begin(), listed.parts().end()};
}

void DistrictBackup::purge_before(std::uint64_t sequence) {
  archive_.purge(Archive::Stream::kBlob, subject_, sequence);
  archive_.purge(Archive::Stream::kBlob, index_subject(), sequence);
}

}  // namespace townsfolk::cluster
