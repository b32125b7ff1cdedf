#include "server/sim/behaviour/attributes.h"

#include <algorithm>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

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
      .npcs<saved::Attributes>(
          [this](Slot npc, saved::Attributes& out, SnapshotWriter& writer) {
            writer.write_attributes(of(npc), *out.mutable_values());
            return !out.values().empty();
          },
          [this](Slot npc, const saved::Attributes& in, SnapshotReader& reader) {
            reader.read_attributes(in.values(), of(npc));
          })
      .recoverable();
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
