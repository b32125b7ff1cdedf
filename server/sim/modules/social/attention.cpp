#include "server/sim/modules/social/attention.h"

#include <utility>

namespace townsfolk::sim {

Attention::Attention(const Services& services)
    : town_(services.town),
      looks_(
          town_, services.activities, "looks",
          [](const Look& look, saved::Tasks::Task& out, SnapshotWriter&, const ActivityStacks&) {
            save_person(look.who, *out.mutable_look()->mutable_who());
            out.mutable_look()->set_is_of_greeting(look.is_of_greeting);
          },
          [](Holder, const saved::Tasks::Task& in, const SnapshotReader&) {
            return Look{load_person(in.look().who()), in.look().is_of_greeting()};
          },
          [this](Holder holder, Look&) { town_.mark_attention_changed(holder.npc); }) {
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (needs_mending(entry)) looks_.mend(npcs, [](Holder, Look&) { return true; });
  });
  if (!town_.world.first_attention_property) return;
  for (Signal<Holder>* signal : {&services.activities.suspending, &services.activities.resumed}) {
    signal->connect([this](Holder holder) {
      if (looks_.has_any(holder.npc)) town_.mark_attention_changed(holder.npc);
    });
  }
  const auto show = [&](int offset, Person (Attention::*find)(Slot) const, Person::Kind kind) {
    town_.entities.derive_property(*town_.world.first_attention_property + offset,
                                   [this, find, kind](Slot entity) -> proto::PropertyValue {
                                     if (town_.entities.is_creature(entity)) return {};
                                     const Person who = (this->*find)(entity);
                                     if (who.kind != kind) return {};
                                     return std::int64_t{who.id};
                                   });
  };
  show(0, &Attention::partner_of, Person::Kind::kNpc);
  show(1, &Attention::target_of, Person::Kind::kNpc);
  show(2, &Attention::target_of, Person::Kind::kAvatar);
}

Person Attention::partner_of(Slot npc) const {
  Person partner;
  town_.hooks.find_partner(npc, partner);
  return partner;
}

Person Attention::target_of(Slot npc) const {
  const Look* look = looks_.find_top(npc);
  return look != nullptr ? look->who : partner_of(npc);
}

void Attention::look_at(Slot npc, Person who) {
  if (!who) return looks_.erase(looks_.top(npc));
  looks_.add(looks_.top(npc), {who, who.is_avatar() && town_.entities.has_aside(npc)});
  town_.mark_attention_changed(npc);
}

bool Attention::settle() {
  return looks_.review_marked([this](Holder holder, const Look& look) {
    if (!look.is_of_greeting) return;
    if (!town_.entities.has_aside(holder.npc)) return looks_.erase(holder);
    looks_.wake_at(holder.npc, town_.tick + proto::kTicksPerSecond / 4);
  });
}

}  // namespace townsfolk::sim
