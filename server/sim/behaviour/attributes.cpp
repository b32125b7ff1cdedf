#include "server/sim/behaviour/attributes.h"

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

// Lists and structs are left out.
void describe_attributes(const behaviour::Program& program, const std::byte* attributes,
                         NpcRecord& record) {
  behaviour::ValueArena arena;
  for (const auto& [name, slot] : program.code().attributes) {
    const behaviour::Value value = behaviour::read_slot(slot, attributes + slot.offset, arena);
    if (value.is_number()) record.attributes.push_back({"tree", name, value.number()});
    if (value.kind == behaviour::Value::Kind::kText) {
      record.attributes.push_back({"tree", name, std::string_view(program.texts()[value.text()])});
    }
  }
}

}  // namespace

Attributes::Attributes(Town& town)
    : initial_(town.world.program.initial_attributes()),
      own_(initial_.size() * town.entities.slot_count()) {
  for (std::uint32_t index = 0; index < town.roster.slot_count(); ++index) reset(Slot(index));
  town.sections.add("attributes")
      .town<saved::SharedAttributes>(
          [this](saved::SharedAttributes& out, SnapshotWriter& writer) {
            for (const auto& [owner, values] : shared_) {
              saved::SharedAttributes::Owner& written = *out.add_owners();
              written.set_name(writer.symbol(owner));
              writer.write_attributes(values.data(), *written.mutable_values());
            }
          },
          [this](const saved::SharedAttributes& in, SnapshotReader& reader) {
            for (const saved::SharedAttributes::Owner& owner : in.owners()) {
              const std::optional<behaviour::Symbol> name = reader.symbol(owner.name());
              if (name) reader.read_attributes(owner.values(), edit_shared(*name));
            }
          })
      .captured_npcs<saved::Attributes>(
          [this, &program = town.world.program](Cut& cut) {
            return [&program, captured = capture(cut)](Slot npc, saved::Attributes& out,
                                                       NpcOutput& more) {
              const std::byte* values = captured.of(npc);
              if (more.record != nullptr) describe_attributes(program, values, *more.record);
              more.writer.write_attributes(values, *out.mutable_values());
              return !out.values().empty();
            };
          },
          [this](Slot npc, const saved::Attributes& in, SnapshotReader& reader) {
            reader.read_attributes(in.values(), of(npc));
          })
      .recoverable([](const world::Recovery& lost) { return !lost.attributes.empty(); });
}

void Attributes::reset(Slot npc) { std::ranges::copy(initial_, of(npc)); }

const std::byte* Attributes::shared(behaviour::Symbol owner) const {
  const auto found = shared_.find(owner);
  return found == shared_.end() ? initial_.data() : found->second.data();
}

std::byte* Attributes::edit_shared(behaviour::Symbol owner) {
  return shared_.try_emplace(owner, initial_.begin(), initial_.end()).first->second.data();
}

}  // namespace townsfolk::sim
