#include "server/sim/snapshot/sections.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include <algorithm>

#include "base/check.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

using OwnedMessage = std::unique_ptr<google::protobuf::MessageLite>;

}  // namespace

Section& Sections::add(std::string name, std::uint32_t version) {
  check(!name.empty() && !has(name), "each section has a name of its own");
  return sections_.emplace_back(std::move(name), version);
}

bool Sections::has(std::string_view name) const {
  return std::ranges::find(sections_, name, &Section::name_) != sections_.end();
}

bool Sections::is_in(const Section& section, Scope scope, const world::Recovery* recovery) {
  return scope != Scope::kRecoverable || (section.recoverable_ && section.recoverable_(*recovery));
}

void Sections::save(SnapshotWriter& writer, Scope scope, const Npcs& npcs,
                    const world::Recovery* recovery) const {
  for (const Section& section : sections_) {
    if (!is_in(section, scope, recovery)) continue;
    writer.begin_section(section.name_, section.version_);
    if (section.town_.save && scope != Scope::kNpcs) {
      const OwnedMessage message(section.town_.create());
      section.town_.save(kNoSlot, *message, writer);
      writer.add_town(*message);
    }
    if (section.npcs_.save) save_npcs(section, writer, scope, npcs);
    if (scope == Scope::kWithExact) save_exact(section, writer, npcs);
  }
  writer.begin_section("", 0);
}

void Sections::save_npcs(const Section& section, SnapshotWriter& writer, Scope scope,
                         const Npcs& npcs) {
  const bool is_listed = section.among_ && is_whole_town(scope);
  std::vector<Slot> listed = is_listed ? section.among_() : std::vector<Slot>();
  std::ranges::sort(listed);
  listed.erase(std::ranges::unique(listed).begin(), listed.end());
  const OwnedMessage message(section.npcs_.create());
  for (const Slot npc : is_listed ? std::span<const Slot>(listed) : npcs.slots()) {
    if (section.npcs_.save(npc, *message, writer)) writer.add_npc(npcs.id_of(npc), *message);
    message->Clear();
  }
}

void Sections::save_exact(const Section& section, SnapshotWriter& writer, const Npcs& npcs) {
  SnapshotWriter::Part part{section.name_, section.version_};
  if (section.exact_) section.exact_(part.exact);
  if (section.exact_npcs_ && !section.capture_) {
    for (const Slot npc : npcs.slots()) {
      section.exact_npcs_(npc, part.exact);
      writer.flush_if_full(part);
    }
  }
  writer.flush(part);
}

Sections::Captured Sections::capture(Cut& cut, Scope scope, const world::Recovery* recovery) const {
  Captured captured;
  captured.has_exact_ = scope == Scope::kWithExact;
  for (const Section& section : sections_) {
    if (!is_in(section, scope, recovery)) continue;
    if (section.capture_) captured.npcs_.emplace_back(&section, section.capture_(cut));
    if (section.capture_town_ && scope != Scope::kNpcs) {
      captured.town_.emplace_back(&section, section.capture_town_(cut));
    }
  }
  return captured;
}

void Sections::Captured::save_town(SnapshotWriter& writer, const RecordVisitor& visit) const {
  for (const auto& [section, save] : town_) {
    writer.begin_section(section->name_, section->version_);
    const OwnedMessage message(section->town_.create());
    save(*message, writer, visit);
    writer.add_town(*message);
  }
}

// All sections advance together, because an NPC's record has fields from each of them.
void Sections::Captured::save_npcs(SnapshotWriter& writer, const Npcs& npcs,
                                   const RecordVisitor& visit) const {
  struct Output {
    const Section::SaveCaptured& save;
    OwnedMessage message;
    SnapshotWriter::Part part;
  };
  std::vector<Output> outputs;
  outputs.reserve(npcs_.size());
  for (const auto& [section, save] : npcs_) {
    outputs.push_back(
        {save, OwnedMessage(section->npcs_.create()), {section->name_, section->version_}});
  }
  NpcRecord record;
  for (const Slot npc : npcs.slots()) {
    record.id = npcs.id_of(npc);
    record.attributes.clear();
    for (auto& [save, message, part] : outputs) {
      NpcOutput more{writer, has_exact_ ? &part.exact : nullptr, visit ? &record : nullptr};
      if (save(npc, *message, more)) {
        part.add_npc(record.id, *message);
        message->Clear();
      }
      writer.flush_if_full(part);
    }
    if (visit) visit(record);
  }
  for (Output& output : outputs) writer.flush(output.part);
}

void Sections::load(SnapshotReader& reader, Scope scope, const Npcs& npcs) const {
  static const Snapshot::Section kEmpty;
  for (const Section& section : sections_) {
    if (!is_in(section, scope, reader.recovery)) continue;
    const auto found = reader.snapshot().sections.find(section.name_);
    const Snapshot::Section& saved =
        found == reader.snapshot().sections.end() ? kEmpty : found->second;
    if (saved.version > section.version_) {
      throw DamagedState(
          fmt::format("section '{}' is of version {}, and this release reads up to {}; use the "
                      "release that saved it, or a later one",
                      section.name_, saved.version, section.version_));
    }
    reader.section = section.name_;
    reader.version = saved.version;
    if (section.town_.load && saved.town && scope != Scope::kNpcs) {
      const OwnedMessage message(section.town_.create());
      reader.require(message->ParseFromString(*saved.town), "the town's message");
      section.town_.load(kNoSlot, *message, reader);
    }
    if (section.npcs_.load && !saved.npcs.empty()) load_npcs(section, saved.npcs, reader, npcs);
    if (scope == Scope::kWithExact) load_exact(section, saved.exact, npcs);
    if (section.after_load_ && is_whole_town(scope)) section.after_load_(reader);
  }
}

void Sections::load_npcs(const Section& section, std::span<const std::string_view> pieces,
                         SnapshotReader& reader, const Npcs& npcs) {
  const OwnedMessage message(section.npcs_.create());
  const bool is_one_npc = npcs.slots().size() == 1;
  // An owner may rely on getting one message for an NPC.
  std::vector<bool> loaded;
  for (const std::string_view records : pieces) {
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const std::uint8_t*>(records.data()),
                                              static_cast<int>(records.size()));
    while (in.CurrentPosition() < std::ssize(records)) {
      int size = 0;
      reader.require(in.ReadVarint32(&reader.npc) && in.ReadVarintSizeAsInt(&size), "a length");
      const char* start = records.data() + in.CurrentPosition();
      reader.require(in.Skip(size), "a length");
      const std::optional<Slot> npc = npcs.slot_of(reader.npc);
      if (!npc) continue;
      const std::size_t index = is_one_npc ? 0 : npc->index();
      if (index >= loaded.size()) loaded.resize(2 * index + 1);
      reader.require(!loaded[index], "the number of its messages");
      loaded[index] = true;
      reader.require(message->ParseFromArray(start, size), "its message");
      section.npcs_.load(*npc, *message, reader);
    }
  }
  reader.npc = proto::kNoNpc;
}

void Sections::load_exact(const Section& section, std::span<const std::string_view> pieces,
                          const Npcs& npcs) {
  try {
    StateStream stream(std::span<const std::byte>{});
    // A piece ends only after an NPC's bytes.
    const auto next_stream = [&]() -> StateStream& {
      if (stream.unread_bytes() > 0 || pieces.empty()) return stream;
      return stream = StateStream(
                 std::as_bytes(std::span(std::exchange(pieces, pieces.subspan(1)).front())));
    };
    if (section.exact_) section.exact_(next_stream());
    if (section.exact_npcs_) {
      for (const Slot npc : npcs.slots()) section.exact_npcs_(npc, next_stream());
    }
    stream.require(next_stream().unread_bytes() == 0, "the length of the exact state");
  } catch (const DamagedState& error) {
    throw DamagedState(fmt::format("section '{}': {}", section.name_, error.what()));
  }
}

}  // namespace townsfolk::sim
