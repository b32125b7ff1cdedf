#include "server/sim/modules/social/social.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "server/sim/activity/greetings.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/social/attention.h"
#include "server/sim/modules/social/guests.h"
#include "server/sim/modules/social/street_events.h"
#include "server/sim/modules/social/visits.h"
#include "server/world/trees/social_words.h"

namespace townsfolk::sim {
namespace {

using Arguments = WordHandlers::Arguments;

// Owns the parts of the module, carries out its words, and decides which part leads a walk.
class Social final : public Module, public WalkHandler {
 public:
  explicit Social(const Services& services)
      : town_(services.town),
        spatial_(services.spatial),
        trees_(services.trees),
        activities_(services.activities),
        greetings_(services.greetings),
        joint_walks_(services),
        follows_(services),
        scenes_(services, follows_),
        service_(services, lines_, scenes_),
        visits_(services, joint_walks_, lines_, scenes_, service_),
        guests_(services, lines_, scenes_, service_),
        attention_(services),
        street_events_(services, attention_) {
    trees_.walk_handler = this;
    joint_walks_.is_busy = [this](Slot npc) { return visits_.has_any(npc) || scenes_.leads(npc); };
    follows_.on_ended = [this](Slot npc, bool succeeded) {
      if (!scenes_.end_approach(npc, succeeded)) trees_.end_walk(npc, succeeded);
    };
    activities_.settling.connect([this, &reservations = services.reservations] {
      // Scenes come first, so that none goes on for a moment without a player.
      do {
        if (reservations.has_freed_room()) activities_.serve_queues();
      } while (scenes_.settle() || follows_.settle() || visits_.settle() || service_.settle() ||
               street_events_.settle() || attention_.settle() || joint_walks_.settle());
    });
    town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
      if (!needs_mending(entry)) return;
      for (const Slot npc : npcs) mend(npc);
    });
    town_.hooks.check_invariants.connect([this] {
      for (const Slot npc : town_.roster.living())
        check(!find_orphan(npc), "each call has an owner");
    });
    add_words(services.words);
  }

  void walk_together(Slot npc, const nav::Trip& trip, WalkPurpose purpose) override {
    joint_walks_.ask(npc, trip, purpose);
  }
  bool takes_row(Slot npc, PlaceId place) override { return visits_.takes_row(npc, place); }
  bool takes_arrival(Slot npc, bool reached) override {
    return joint_walks_.takes_arrival(npc, reached) || visits_.takes_arrival(npc, reached) ||
           follows_.takes_arrival(npc, reached);
  }
  void drop_walk(Slot npc) override {
    joint_walks_.drop_out(npc);
    if (visits_.has_any(npc)) visits_.stop(npc);
    if (!follows_.leads(npc)) return;
    follows_.stop(npc);
    scenes_.drop_request(npc);
  }
  void prefetch(Slot npc) const override { joint_walks_.prefetch(npc); }
  bool leads(Slot npc) const override {
    return joint_walks_.purpose_of(npc) || visits_.leads(npc) || follows_.leads(npc) ||
           scenes_.leads(npc);
  }
  // Nobody leaves a line, its service, or its party on the road, for a show. Nobody leaves a seat,
  // its companions or a visit for a chat.
  int least_priority(Slot npc) const override {
    const std::optional<WalkPurpose> purpose = joint_walks_.purpose_of(npc);
    if (visits_.is_in_line(npc) || service_.keeps(npc, town_.stations.place(npc)) ||
        (purpose && purpose->kind == WalkPurpose::Kind::kActivity)) {
      return kShowPriority + 1;
    }
    const bool is_engaged =
        purpose || visits_.leads(npc) || follows_.leads(npc) || town_.crowd.is_seated(npc);
    return is_engaged ? kConversationPriority + 1 : 0;
  }

 private:
  const std::string& text(const behaviour::Value& value) const {
    return town_.world.program.texts()[value.text()];
  }
  Person person(Slot npc, const behaviour::Value& who) const {
    if (who.text() == behaviour::kNoText) return {};
    return find_person(town_, spatial_, npc, who.text(), greetings_.greeted_by(npc));
  }

  std::optional<ActivityId> find_orphan(Slot npc) const {
    for (const Frame& frame : activities_.stacks().frames(npc)) {
      const Holder call{npc, frame.kind};
      if (activities_.stacks().kind(frame.kind).is_call && !scenes_.owns(call) &&
          !visits_.owns(call))
        return frame.kind;
    }
    return std::nullopt;
  }

  // A reload may have taken away what a call, a tree or a row was waiting for.
  void mend(Slot npc) {
    while (const std::optional<ActivityId> call = find_orphan(npc)) activities_.end(npc, *call);
    trees_.fail_lost_walk(npc);
  }

  void add_words(WordHandlers& words) {
    words.add_action(world::kVisitWord, [this](Slot npc, Arguments given) {
      const std::optional<world::DestinationId> go = town_.index.row_destination(text(given[0]));
      const std::optional<behaviour::TreeId> run = town_.index.tree(text(given[1]));
      if (!go || (!run && !text(given[1]).empty())) return false;
      visits_.start(npc, *go, run);
      return true;
    });
    words.add_action(world::kFollowWord, [this](Slot npc, Arguments given) {
      Follows::Follow follow{person(npc, given[0]), static_cast<float>(given[1].number()), 0.7F};
      if (given[2].number() > 0)
        follow.end_tick = town_.tick + std::llround(given[2].number() / behaviour::kTickMs);
      if (follow.who) follows_.start(npc, follow);
      return static_cast<bool>(follow.who);
    });
    words.add_action(world::kGoToPersonWord, [this](Slot npc, Arguments given) {
      constexpr float kBesideM = 1.5F;
      const Person who = person(npc, given[0]);
      if (who)
        follows_.start(npc, {who, kBesideM, static_cast<float>(given[1].number()), {}, true});
      return static_cast<bool>(who);
    });
    words.add_action(world::kGoToPointWord, std::bind_front(&Social::go_to_point, this));
    words.add_action(world::kLookAtWord, [this](Slot npc, Arguments given) {
      attention_.look_at(npc, person(npc, given[0]));
      return true;
    });
    words.add_action(world::kSceneWord, [this](Slot npc, Arguments given) {
      const std::vector<world::SceneRule>& scenes = town_.world.scenes;
      const auto scene = std::ranges::find(scenes, text(given[0]), &world::SceneRule::name);
      std::vector<Person> partners;
      for (const behaviour::Value& who : given.subspan(1)) partners.push_back(person(npc, who));
      return scene != scenes.end() &&
             scenes_.request(npc, scene - scenes.begin(), std::move(partners));
    });
    words.add_action(world::kFinishStepWord,
                     [this](Slot npc, Arguments) { return scenes_.finish_step(npc); });
    words.add_action(world::kOpenEventWord, std::bind_front(&Social::open_event, this));
    words.add_action(world::kCloseEventWord, [this](Slot npc, Arguments) {
      street_events_.close(npc);
      return true;
    });
  }

  bool go_to_point(Slot npc, Arguments given) {
    constexpr float kOffGroundM = 1;
    const glm::vec3 point(given[0].number(), given[3].number(), given[1].number());
    const std::optional<nav::GroundPoint> ground =
        point.y <= world::kAnyHeight ? town_.mesh.nearest(nav::xz(point), kOffGroundM)
                                     : town_.mesh.nearest(point, kOffGroundM);
    if (ground)
      town_.crowd.go(npc, {.point = *ground, .pace = static_cast<float>(given[2].number())});
    return ground.has_value();
  }

  bool open_event(Slot npc, Arguments given) {
    const std::optional<behaviour::TreeId> invite =
        town_.index.tree(text(given[0]).empty() ? "watch" : text(given[0]));
    const proto::NameId activity = town_.entities.doing(npc).activity;
    if (!invite || activity == 0) return false;
    world::PlaceKind kind;
    kind.slot_rings = static_cast<std::uint32_t>(given[3].number());
    kind.slots = kind.slot_rings * static_cast<std::uint32_t>(given[1].number());
    kind.slot_ring_radius_m = static_cast<float>(given[2].number());
    kind.event = {static_cast<behaviour::TreeId>(activity - world::activity_id(0)),
                  {*invite},
                  static_cast<float>(given[4].number()),
                  static_cast<float>(given[5].number())};
    street_events_.open(npc, kind);
    return true;
  }

  Town& town_;
  SpatialIndex& spatial_;
  BehaviourTrees& trees_;
  Activities& activities_;
  const Greetings& greetings_;
  JointWalks joint_walks_;
  Follows follows_;
  Lines lines_{town_};
  Scenes scenes_;
  Service service_;
  Visits visits_;
  Guests guests_;
  Attention attention_;
  StreetEvents street_events_;
};

}  // namespace

std::unique_ptr<Module> make_social(const Services& services) {
  if (services.town.world.is_social) return std::make_unique<Social>(services);
  services.orders.refuse("join_queue", "no place of this world has a queue; give one a 'queue'");
  services.orders.refuse("take_seat", "no place of this world has seats; give one 'seats'");
  services.orders.refuse("leave_place", "no place of this world has a queue or seats to leave");
  return nullptr;
}

}  // namespace townsfolk::sim
