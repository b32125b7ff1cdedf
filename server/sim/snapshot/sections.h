#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/slot.h"
#include "base/state_stream.h"
#include "proto/ids.h"

namespace google::protobuf {
class MessageLite;
}  // namespace google::protobuf

namespace townsfolk::sim {

class SnapshotReader;
class SnapshotWriter;

// One named part of a snapshot.
//
// Its durable state is Protobuf, refers to things by id or by name, and is kept for ever. A save, a
// reload, an undo, a hand-over between districts and an upgrade all write and read just that.
//
// Its exact state is what the durable state lacks for a restore to be bit for bit the same, such as
// the order of a free list. Only the build that wrote it reads it, after the durable state.
//
// Saving changes nothing, takes no lock and starts no thread. Loading only fills in the owner's own
// state, and may rely on the sections that were added before. Anything that acts on the town waits
// for Hooks::entered, which comes once all sections are loaded.
class Section {
 public:
  Section(std::string name, std::uint32_t version) : name_(std::move(name)), version_(version) {}

  // State that belongs to no single NPC. `save` is void(Message&, SnapshotWriter&), and `load` is
  // void(const Message&, SnapshotReader&).
  template <typename Message, typename Save, typename Load>
  Section& town(const Save& save, const Load& load) {
    town_ = {&create<Message>,
             [save](Slot, Base& out, SnapshotWriter& writer) {
               save(static_cast<Message&>(out), writer);
               return true;
             },
             [load](Slot, const Base& in, SnapshotReader& reader) {
               load(static_cast<const Message&>(in), reader);
             }};
    return *this;
  }
  // State of one NPC, which goes with it over a border. `save` is bool(Slot, Message&,
  // SnapshotWriter&), and gives false where there is nothing to save. `load` is void(Slot, const
  // Message&, SnapshotReader&), and is called only for an NPC that has a message.
  template <typename Message, typename Save, typename Load>
  Section& npcs(const Save& save, const Load& load) {
    npcs_ = {&create<Message>,
             [save](Slot npc, Base& out, SnapshotWriter& writer) {
               return save(npc, static_cast<Message&>(out), writer);
             },
             [load](Slot npc, const Base& in, SnapshotReader& reader) {
               load(npc, static_cast<const Message&>(in), reader);
             }};
    return *this;
  }
  // One function both writes and reads.
  Section& exact(std::function<void(StateStream&)> serialize) {
    exact_ = std::move(serialize);
    return *this;
  }
  // It is called for each living NPC, after the function that exact() was given.
  Section& exact_npcs(std::function<void(Slot, StateStream&)> serialize) {
    exact_npcs_ = std::move(serialize);
    return *this;
  }
  // An undo also loads this section from the earlier town, for the town and for the NPCs that
  // stayed, with SnapshotReader::recovery set.
  Section& recoverable() {
    recoverable_ = true;
    return *this;
  }

 private:
  friend class Sections;
  using Base = google::protobuf::MessageLite;

  struct Durable {
    Base* (*create)() = nullptr;
    std::function<bool(Slot, Base&, SnapshotWriter&)> save;
    std::function<void(Slot, const Base&, SnapshotReader&)> load;
  };

  template <typename Message>
  static Base* create() {
    return new Message;
  }

  std::string name_;
  std::uint32_t version_;
  Durable town_;
  Durable npcs_;
  std::function<void(StateStream&)> exact_;
  std::function<void(Slot, StateStream&)> exact_npcs_;
  bool recoverable_ = false;
};

// The sections of a town. They are saved and loaded in the order in which they were added.
class Sections {
 public:
  // Which parts of the sections to save or load.
  enum class Scope : std::uint8_t {
    kNpcs,
    kTownAndNpcs,
    kRecoverable,  // The town's and the NPCs' parts of the recoverable sections.
    kWithExact,
  };
  // The NPCs to save or load. The functions are called anew for each section.
  struct Npcs {
    std::function<std::span<const Slot>()> slots;
    std::function<proto::NpcId(Slot)> id_of;
    // Gives nothing for an NPC whose messages are to be skipped.
    std::function<std::optional<Slot>(proto::NpcId)> slot_of;
  };

  // Adding a field to a message needs no new version. Raise `version` when older releases would
  // misread the section; they then refuse it.
  Section& add(std::string name, std::uint32_t version = 1);
  bool has(std::string_view name) const;

  void save(SnapshotWriter& writer, Scope scope, const Npcs& npcs) const;
  // Skips the snapshot's sections that this town lacks. Throws DamagedState.
  void load(SnapshotReader& reader, Scope scope, const Npcs& npcs) const;

 private:
  static void save_exact(const Section& section, SnapshotWriter& writer, const Npcs& npcs);
  static void load_npcs(const Section& section, std::span<const std::string_view> pieces,
                        SnapshotReader& reader, const Npcs& npcs);
  static void load_exact(const Section& section, std::span<const std::string_view> pieces,
                         const Npcs& npcs);

  std::deque<Section> sections_;
};

}  // namespace townsfolk::sim
