#include "server/cluster/config/backups.h"

#include <algorithm>

#include "server/cluster/transport/codec.h"

namespace townsfolk::cluster {

void Backup::serialize(StateStream& stream) {
  stream.fields(number, sources_hash, world_parts, town_clock, replaced_by);
  stream.require(!world_parts.empty(), "a backup's world");
}

Backups read_backups(Archive& archive, const Subjects& subjects, std::uint64_t generation) {
  const auto entry = archive.last(Archive::Stream::kLease, subjects.of("lease", "backups"));
  if (!entry) return {};
  auto backups = decode_or_refuse<Backups>("list of backups", entry->bytes);
  std::erase_if(backups, [&](const Backup& backup) { return backup.number > generation; });
  return backups;
}

void write_backups(Archive& archive, const Subjects& subjects, const Backups& backups) {
  archive.append(subjects.of("lease", "backups"), encode(backups));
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
  archive_.append(index_subject(), encode(written));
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
  return decode_or_refuse<std::vector<std::uint64_t>>("index of a backup", index->bytes);
}

void DistrictBackup::purge_before(std::uint64_t sequence) {
  archive_.purge(Archive::Stream::kBlob, subject_, sequence);
  archive_.purge(Archive::Stream::kBlob, index_subject(), sequence);
}

}  // namespace townsfolk::cluster
