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

void Sections::save(SnapshotWriter& writer, Scope scope, const Npcs& npcs) const {
  for (const Section& section : sections_) {
    if (scope == Scope::kRecoverable && !section.recoverable_) continue;
    writer.begin_section(section.name_, section.version_);
    if (section.town_.save && scope != Scope::kNpcs) {
      const OwnedMessage message(section.town_.create());
      section.town_.save(kNoSlot, *message, writer);
      writer.add_town(*message);
    }
    if (section.npcs_.save) {
      const OwnedMessage message(section.npcs_.create());
      for (const Slot npc : npcs.slots()) {
        if (section.npcs_.save(npc, *message, writer)) writer.add_npc(npcs.id_of(npc), *message);
        message->Clear();
      }
    }
    if (scope == Scope::kWithExact) save_exact(section, writer, npcs);
  }
}

void Sections::save_exact(const Section& section, SnapshotWriter& writer, const Npcs& npcs) {
  StateStream stream;
  if (section.exact_) section.exact_(stream);
  for (const Slot npc : section.exact_npcs_ ? npcs.slots() : std::span<const Slot>()) {
    section.exact_npcs_(npc, stream);
    if (stream.bytes().size() < SnapshotWriter::kPieceBytes) continue;
    writer.add_exact(stream.bytes());
    stream.clear();
  }
  if (!stream.bytes().empty()) writer.add_exact(stream.bytes());
}

void Sections::load(SnapshotReader& reader, Scope scope, const Npcs& npcs) const {
  static const Snapshot::Section kEmpty;
  for (const Section& section : sections_) {
    if (scope == Scope::kRecoverable && !section.recoverable_) continue;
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
