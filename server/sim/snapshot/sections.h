#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/slot.h"
#include "base/state_stream.h"
#include "proto/ids.h"
#include "server/sim/snapshot/cut.h"
#include "server/sim/snapshot/npc_record.h"

namespace google::protobuf {
class MessageLite;
}  // namespace google::protobuf

namespace townsfolk::world {
struct Recovery;
}  // namespace townsfolk::world

namespace townsfolk::sim {

class SnapshotReader;
class SnapshotWriter;

// Where a captured section puts what it has of one NPC, besides its message.
struct NpcOutput {
  SnapshotWriter& writer;
  // For what Section::exact_npcs() reads. It is null unless the snapshot has exact state.
  StateStream* exact;
  // It is null unless the snapshot is for a save's tables.
  NpcRecord* record;
};

// One named part of a snapshot.
//
// Its durable state is Protobuf, refers to things by id or by name, and is kept for ever. A save, a
// reload, an undo, a hand-over between districts and an upgrade all write and read just that.
//
// Its exact state is what the durable state lacks for a restore to be bit for bit the same, such as
// the order of a free list. Only the build that wrote it reads it, after the durable state.
//
// Saving changes nothing. It runs at the cut, while the tick waits, except in the captured parts.
// Loading only fills in the owner's own state, and may rely on the sections that were added before.
// Anything that acts on the town waits for Hooks::entered, which comes once all sections are
// loaded.
class Section {
 public:
  using Concerns = std::function<bool(const world::Recovery&)>;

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
             town_loader<Message>(load)};
    return *this;
  }
  // As town(), for large state. `capture` is as for captured_npcs(), but its result is
  // void(Message&, SnapshotWriter&, const RecordVisitor&). The visitor may be null. It takes the
  // records of the section's own entities.
  template <typename Message, typename Capture, typename Load>
  Section& captured_town(const Capture& capture, const Load& load) {
    town_ = {&create<Message>, nullptr, town_loader<Message>(load)};
    capture_town_ = [capture](Cut& cut) -> SaveCapturedTown {
      return [save = capture(cut)](Base& out, SnapshotWriter& writer, const RecordVisitor& visit) {
        save(static_cast<Message&>(out), writer, visit);
      };
    };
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
             loader<Message>(load)};
    return *this;
  }
  // For npcs(), where few NPCs have the state: `list` gives the living NPCs that may have it, and a
  // snapshot of the whole town visits no others.
  Section& among(std::function<std::vector<Slot>()> list) {
    among_ = std::move(list);
    return *this;
  }
  // As npcs(), for state that many NPCs have. `capture` takes a Cut&, and gives a function
  // bool(Slot, Message&, NpcOutput&). It leaves the message empty where it gives false. It is
  // called for each NPC in order, on another thread while the town goes on. So it may read only the
  // world, and what it got from the cut.
  template <typename Message, typename Capture, typename Load>
  Section& captured_npcs(const Capture& capture, const Load& load) {
    npcs_ = {&create<Message>, nullptr, loader<Message>(load)};
    capture_ = [capture](Cut& cut) -> SaveCaptured {
      return [save = std::make_shared<decltype(capture(cut))>(capture(cut))](Slot npc, Base& out,
                                                                             NpcOutput& more) {
        return (*save)(npc, static_cast<Message&>(out), more);
      };
    };
    return *this;
  }
  // One function both writes and reads.
  Section& exact(std::function<void(StateStream&)> serialize) {
    exact_ = std::move(serialize);
    return *this;
  }
  // It is called for each living NPC, after the function that exact() was given. In a captured
  // section it only reads, and NpcOutput::exact takes what is written.
  Section& exact_npcs(std::function<void(Slot, StateStream&)> serialize) {
    exact_npcs_ = std::move(serialize);
    return *this;
  }
  // It is called once this section of a whole town has been loaded, before the next section.
  Section& after_load(std::function<void(const SnapshotReader&)> finish) {
    after_load_ = std::move(finish);
    return *this;
  }

  // An undo also loads this section from the earlier town, for the town and for the NPCs that
  // stayed, with SnapshotReader::recovery set. It skips the section if `concerns` gives false.
  Section& recoverable(Concerns concerns = [](const world::Recovery&) { return true; }) {
    recoverable_ = std::move(concerns);
    return *this;
  }

 private:
  friend class Sections;
  using Base = google::protobuf::MessageLite;
  using SaveCaptured = std::function<bool(Slot, Base&, NpcOutput&)>;
  using SaveCapturedTown = std::function<void(Base&, SnapshotWriter&, const RecordVisitor&)>;

  struct Durable {
    Base* (*create)() = nullptr;
    std::function<bool(Slot, Base&, SnapshotWriter&)> save;
    std::function<void(Slot, const Base&, SnapshotReader&)> load;
  };

  template <typename Message>
  static Base* create() {
    return new Message;
  }
  template <typename Message, typename Load>
  static auto town_loader(const Load& load) {
    return [load](Slot, const Base& in, SnapshotReader& reader) {
      load(static_cast<const Message&>(in), reader);
    };
  }
  template <typename Message, typename Load>
  static auto loader(const Load& load) {
    return [load](Slot npc, const Base& in, SnapshotReader& reader) {
      load(npc, static_cast<const Message&>(in), reader);
    };
  }

  std::string name_;
  std::uint32_t version_;
  Durable town_;
  Durable npcs_;
  std::function<std::vector<Slot>()> among_;
  std::function<SaveCaptured(Cut&)> capture_;
  std::function<SaveCapturedTown(Cut&)> capture_town_;
  std::function<void(StateStream&)> exact_;
  std::function<void(Slot, StateStream&)> exact_npcs_;
  std::function<void(const SnapshotReader&)> after_load_;
  Concerns recoverable_;
};

// The sections of a town. They are loaded in the order in which they were added.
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

  // The captured parts of the sections, as they were at a cut.
  class Captured {
   public:
    // Any thread may call each of these, once. `visit` may be null.
    void save_npcs(SnapshotWriter& writer, const Npcs& npcs, const RecordVisitor& visit) const;
    void save_town(SnapshotWriter& writer, const RecordVisitor& visit) const;

   private:
    friend class Sections;

    std::vector<std::pair<const Section*, Section::SaveCaptured>> npcs_;
    std::vector<std::pair<const Section*, Section::SaveCapturedTown>> town_;
    bool has_exact_ = false;
  };

  static bool is_whole_town(Scope scope) {
    return scope == Scope::kTownAndNpcs || scope == Scope::kWithExact;
  }

  // Adding a field to a message needs no new version. Raise `version` when older releases would
  // misread the section; they then refuse it.
  Section& add(std::string name, std::uint32_t version = 1);
  bool has(std::string_view name) const;

  // Saves all that capture() leaves out. Only kRecoverable needs `recovery`.
  void save(SnapshotWriter& writer, Scope scope, const Npcs& npcs,
            const world::Recovery* recovery) const;
  Captured capture(Cut& cut, Scope scope, const world::Recovery* recovery) const;
  // Skips the snapshot's sections that this town lacks. Throws DamagedState.
  void load(SnapshotReader& reader, Scope scope, const Npcs& npcs) const;

 private:
  static bool is_in(const Section& section, Scope scope, const world::Recovery* recovery);
  static void save_npcs(const Section& section, SnapshotWriter& writer, Scope scope,
                        const Npcs& npcs);
  static void save_exact(const Section& section, SnapshotWriter& writer, const Npcs& npcs);
  static void load_npcs(const Section& section, std::span<const std::string_view> pieces,
                        SnapshotReader& reader, const Npcs& npcs);
  static void load_exact(const Section& section, std::span<const std::string_view> pieces,
                         const Npcs& npcs);

  std::deque<Section> sections_;
};

}  // namespace townsfolk::sim
