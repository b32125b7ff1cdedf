#include "server/sim/inspect/records.h"

#include "cognition/behaviour/code.h"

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

void visit_records(const Town& town, const BehaviourTrees& trees, const RecordVisitor& visit) {
  const world::World& world = town.world;
  NpcRecord record;
  for (const Slot npc : town.roster.living()) {
    const PlaceId home = town.roster.home(npc);
    const proto::NameId activity = town.entities.doing(npc).activity;
    record.id = town.roster.id_of(npc);
    record.name = town.roster.name_of(npc);
    record.role = world.roles[town.roster.group_of(npc).role];
    record.home = home == world::kNoPlace ? std::string_view() : world.places[home].name;
    record.activity = activity == 0 ? std::string_view() : world.templates[activity - 1];
    record.position = town.crowd.present_position(npc).position;
    record.indoors = town.entities.indoors(npc);
    record.attributes.clear();
    describe_attributes(world.program, trees.attributes_of(npc), record);
    town.hooks.describe(npc, record);
    visit(record);
  }
  town.hooks.visit_records(visit);
}

}  // namespace townsfolk::sim
