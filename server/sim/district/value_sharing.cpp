#include "server/sim/district/value_sharing.h"

#include <algorithm>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

constexpr const char* kVersionsSection = "town_value_versions";

double number_in(const behaviour::VariableLayout& slot, const std::byte* bytes) {
  behaviour::ValueArena unused;
  return read_slot(slot, bytes, unused).number();
}

void copy_slot(const behaviour::VariableLayout& slot, const std::byte* from,
               std::vector<std::byte>& values) {
  std::copy_n(from, slot.bytes(), values.data() + slot.offset);
}

}  // namespace

ValueSharing::ValueSharing(Town& town)
    : town_(town), assigned_(town.world.program.code().initial_town_values) {
  town.values.writing.connect(std::bind_front(&ValueSharing::note_write, this));
  town.sections.add(kVersionsSection)
      .town<saved::TownValueVersions>(std::bind_front(&ValueSharing::save, this),
                                      std::bind_front(&ValueSharing::merge, this));
}

void ValueSharing::note_write(const TownValues::Variable& variable,
                              std::span<const std::byte> bytes, TownValues::Cause cause) {
  using enum TownValues::Cause;
  const auto& [name, slot] = variable;
  const std::byte* before = town_.values.town() + slot.offset;
  if (cause == kOtherDistrict) return;
  has_news_ = true;
  const auto [found, fresh] = versions_.try_emplace(name);
  Version& version = found->second;
  if (cause == kIncrement) {
    if (fresh) copy_slot(slot, before, assigned_);
    Added& own = version.added[town_.district->id];
    own.serial = std::max(own.serial + 1, town_.tick);
    own.sum += number_in(slot, bytes.data()) - number_in(slot, before);
    return;
  }
  // A repeated order must lose to its own first run, and to all that was added after that.
  const proto::Tick least = cause == kRepeatedSet ? 0 : town_.tick;
  version = {{std::max(version.stamp.first + 1, least), town_.district->id}};
  copy_slot(slot, bytes.data(), assigned_);
}

void ValueSharing::save(saved::TownValueVersions& out, SnapshotWriter& writer) const {
  const behaviour::Layouts& variables = town_.world.program.code().town_values;
  for (const auto& [name, version] : versions_) {
    saved::TownValueVersions::Version& written = *out.add_versions();
    writer.write_variable(name, variables.find(name)->second, assigned_.data(),
                          *written.mutable_assigned());
    written.set_number(version.stamp.first);
    written.set_district(version.stamp.second);
    for (const auto& [district, added] : version.added) {
      saved::TownValueVersions::Added& share = *written.add_added();
      share.set_district(district);
      share.set_serial(added.serial);
      share.set_sum(added.sum);
    }
  }
}

std::vector<const TownValues::Variable*> ValueSharing::merge(const saved::TownValueVersions& in,
                                                             const SnapshotReader& reader) {
  std::vector<const TownValues::Variable*> learned;
  std::vector<std::byte> heard(assigned_.size());
  for (const saved::TownValueVersions::Version& other : in.versions()) {
    const TownValues::Variable* variable = reader.read_town_value(other.assigned(), heard.data());
    if (variable == nullptr) continue;
    const std::pair stamp(reader.tick(other.number()), other.district());
    const auto [found, fresh] = versions_.try_emplace(variable->first);
    Version& version = found->second;
    bool is_news = fresh || stamp > version.stamp;
    if (is_news) {
      version = {stamp};
      copy_slot(variable->second, heard.data() + variable->second.offset, assigned_);
    }
    for (const saved::TownValueVersions::Added& share : other.added()) {
      if (stamp != version.stamp || share.district() >= kDistrictsMax) continue;
      Added& added = version.added[share.district()];
      if (share.serial() <= added.serial) continue;
      added = {reader.tick(share.serial()), reader.finite(share.sum(), "a sum")};
      is_news = true;
    }
    if (is_news) learned.push_back(variable);
  }
  return learned;
}

void ValueSharing::recompute(const TownValues::Variable& variable) {
  constexpr TownValues::Cause kCause = TownValues::Cause::kOtherDistrict;
  const auto& [name, slot] = variable;
  const Version& version = versions_.at(name);
  if (version.added.empty() || !slot.type.is_number()) {
    return town_.values.set(variable, std::span(assigned_).subspan(slot.offset, slot.bytes()),
                            kCause);
  }
  double total = number_in(slot, assigned_.data() + slot.offset);
  for (const auto& [district, added] : version.added) total += added.sum;
  if (std::isfinite(total)) town_.values.set(variable, behaviour::Value::of_real(total), kCause);
}

std::vector<std::byte> ValueSharing::take_report() {
  has_news_ = false;
  std::vector<std::byte> report;
  if (versions_.empty()) return report;
  SnapshotWriter writer(town_.index, [&](std::span<const std::byte> piece) {
    report.insert(report.end(), piece.begin(), piece.end());
  });
  saved::TownValueVersions message;
  writer.begin_section(kVersionsSection, 1);
  save(message, writer);
  writer.add_town(message);
  writer.finish(0);
  return report;
}

void ValueSharing::hear(std::span<const std::byte> report) {
  try {
    Snapshot snapshot;
    snapshot.view_pieces(report);
    const std::optional<std::string>& bytes = snapshot.sections[kVersionsSection].town;
    saved::TownValueVersions message;
    if (!bytes || !message.ParseFromString(*bytes)) return;
    for (const auto* variable : merge(message, SnapshotReader(town_.index, snapshot))) {
      recompute(*variable);
    }
  } catch (const DamagedState&) {
    // The next report has all that this one had.
    return;
  }
}

}  // namespace townsfolk::sim
