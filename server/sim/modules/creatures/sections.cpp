#include "server/sim/modules/creatures/sections.h"

#include <functional>

#include "server/sim/modules/creatures/creatures.pb.h"

namespace townsfolk::sim::creatures {
namespace {

// After reading, the slots in use lie on top of the free list, the lowest last. So the creatures
// that are loaded next, in the order of their slots, get the slots that they had.
void serialize_free_slots(Ecosystem& ecosystem, StateStream& stream) {
  const std::uint32_t slot_count = stream.value(ecosystem.creatures.size());
  stream.fields(ecosystem.free_slots);
  if (!stream.reading()) return;
  stream.require(slot_count <= ecosystem.rules.cap_total(), "the number of slots");
  ecosystem.resize(slot_count);
  std::vector<bool> is_free(slot_count);
  for (const Slot slot : ecosystem.free_slots) {
    const std::uint32_t offset = ecosystem.creatures.offset_of(slot);
    stream.require(offset < slot_count && !is_free[offset], "a free slot");
    is_free[offset] = true;
  }
  for (std::uint32_t offset = slot_count; offset-- > 0;) {
    if (!is_free[offset]) ecosystem.free_slots.push_back(ecosystem.creatures.slot_at(offset));
  }
}

void serialize_indexes(Ecosystem& ecosystem, StateStream& stream) {
  for (const Slot slot : ecosystem.creatures.slots()) {
    if (ecosystem.creatures[slot].is_living()) ecosystem.alarms.serialize(slot, stream);
  }
  ecosystem.bodies.serialize_order(stream, ecosystem.rules, ecosystem.town.tick);
}

}  // namespace

void add_sections(Ecosystem& ecosystem) {
  Town& town = ecosystem.town;
  town.sections.add("habitats")
      .town<saved::Habitats>(
          [&ecosystem](saved::Habitats& out, SnapshotWriter& writer) {
            ecosystem.food.save(out, writer);
            ecosystem.goals.save(out, writer);
          },
          [&ecosystem, &town](const saved::Habitats& in, SnapshotReader& reader) {
            ecosystem.food.load(in, reader);
            ecosystem.goals.load(in, reader, town.now());
          })
      .exact(std::bind_front(serialize_free_slots, std::ref(ecosystem)));
  town.sections.add("creatures")
      .captured_town<saved::Creatures>(std::bind_front(capture_creatures, std::cref(ecosystem)),
                                       std::bind_front(load_creatures, std::ref(ecosystem)))
      .exact(std::bind_front(serialize_indexes, std::ref(ecosystem)))
      .recoverable([](const world::Recovery& lost) {
        return !lost.species_kept.empty() || !lost.attributes.empty();
      });
}

}  // namespace townsfolk::sim::creatures
