#include "server/sim/modules/minds/conversations.h"

#include <cmath>
#include <utility>

#include "server/sim/modules/minds/minds.pb.h"
#include "server/sim/snapshot/reader.h"

namespace townsfolk::sim {
namespace {

// Two who have not reached their spots in this time give up.
constexpr proto::Tick kApproachTicks = proto::Tick{10} * proto::kTicksPerSecond;
constexpr float kOnTheSpotM = 0.02F;
constexpr float kNearTheSpotM = 0.3F;
constexpr float kEagernessWithNews = 4;
// The usual pace of two who step to their spots.
constexpr float kApproachMPerTick = 1.34F / proto::kTicksPerSecond;
constexpr std::uint64_t kDistanceUse = purpose("distance in talk");
constexpr std::uint64_t kFacingUse = purpose("facing in talk");

}  // namespace

Conversations::Conversations(MindPool& pool, const Acquaintances& acquaintances, const News& news,
                             const Moods& moods, Avoidance& avoidance, Activities& activities)
    : pool_(pool),
      town_(pool.town),
      acquaintances_(acquaintances),
      news_(news),
      moods_(moods),
      avoidance_(avoidance),
      activities_(activities),
      kind_(activities.add_kind(
          {.name = "conversation",
           .priority = kConversationPriority,
           .crosses_borders = false,
           .on_event = [this](Slot npc, ActivityEvent event) { on_event(npc, event); }})) {
  add_section();
}

float Conversations::chance_of_wish(const Mind& mind) const {
  if (!pool_.has(mind, world::kConversation)) return 0;
  const world::ConversationRules& rules = pool_.rules.conversation;
  if (rules.chance == 1) return 1;
  return rules.chance * mind.personality.factor(rules.traits) *
         (0.5F + moods_.level(mind, emotion::kCompany)) *
         (news_.has_any(mind) ? kEagernessWithNews : 1);
}

bool Conversations::may_talk(const Mind& mind) const {
  return town_.tick >= mind.next_talk_tick && pool_.has(mind, world::kConversation) &&
         activities_.may_start(mind.npc, kind_) && !talks_.contains(mind.npc);
}

float Conversations::familiarity(const Mind& first, const Mind& second) const {
  return (acquaintances_.familiarity(first, second.subject()) +
          acquaintances_.familiarity(second, first.subject())) /
         2;
}

void Conversations::approach(Mind& mind, const Mind& partner, const nav::GroundPoint& spot) {
  // The cause names no partner, since the log of decisions holds a limited number of causes.
  activities_.start(mind.npc, kind_,
                    {.goal = nav::WalkGoal{spot, kOnTheSpotM, kNearTheSpotM},
                     .tree = pool_.rules.conversation.activity,
                     .status = "talking with " + subject_name(town_, partner.subject()),
                     .cause = "it met somebody to talk with"});
  talks_[mind.npc] = {partner.npc};
  town_.mark_attention_changed(mind.npc);
  end_at(mind.npc, town_.tick + kApproachTicks);
}

void Conversations::propose(Mind& first, Mind& second) {
  if (!may_talk(first) || !may_talk(second) || acquaintances_.avoids(first, second.subject()) ||
      acquaintances_.avoids(second, first.subject())) {
    return;
  }
  const nav::GroundPoint here = town_.position(first.npc);
  const nav::GroundPoint there = town_.position(second.npc);
  const glm::vec2 gap = nav::xz(there.position - here.position);
  const float gap_m = nav::xz_length(gap);
  if (gap_m < kOnTheSpotM || !town_.crowd.can_walk_straight(first.npc, here, there)) return;
  const bool share_ground =
      town_.roster.group_of(first.npc).body_kind == town_.roster.group_of(second.npc).body_kind;
  if (!share_ground && !town_.crowd.can_walk_straight(second.npc, there, here)) return;

  // Each recalls the other before the distance is drawn, since familiarity shortens it.
  acquaintances_.deal_with(first, second.subject());
  acquaintances_.deal_with(second, first.subject());
  variation::Cloud cloud = pool_.rules.clouds.distance_m;
  cloud.expected = std::max(
      cloud.least, cloud.expected - pool_.rules.conversation.closer_m * familiarity(first, second));
  Random random = pool_.random(first.id, kDistanceUse);
  const float distance_m = pool_.draw(cloud, random);
  const glm::vec2 step = gap * ((gap_m - distance_m) / 2 / gap_m);
  const nav::Trace first_way = town_.mesh.trace(here, nav::xz(here.position) + step);
  const nav::Trace second_way = town_.mesh.trace(there, nav::xz(there.position) - step);
  if (first_way.blocked || second_way.blocked) return;
  if (!pool_.is_watched(first.npc) && !pool_.is_watched(second.npc))
    return talk_unwatched(first, second, distance_m, nav::xz_length(step));
  approach(first, second, first_way.end);
  approach(second, first, second_way.end);
}

void Conversations::talk_unwatched(Mind& first, Mind& second, float distance_m, float approach_m) {
  const world::ConversationRules& rules = pool_.rules.conversation;
  ++unwatched_;
  for (Mind* mind : {&first, &second}) {
    mind->next_talk_tick = town_.tick + std::lround(approach_m / kApproachMPerTick) + rules.ticks +
                           rules.cooldown_ticks;
    moods_.count_as_done(*mind, world::activity_id(rules.activity.tree), rules.ticks);
  }
  exchange_news(first, second, distance_m);
}

float Conversations::draw_facing(const Mind& mind) const {
  Random random = pool_.random(mind.id, kFacingUse);
  return pool_.draw(pool_.rules.clouds.facing_degrees, random);
}

void Conversations::turn_to(const Mind& mind, const Mind& partner) {
  const glm::vec2 gap =
      nav::xz(town_.position(partner.npc).position - town_.position(mind.npc).position);
  const float heading_rad =
      std::atan2(gap.y, gap.x) + draw_facing(mind) * perception::kRadPerDegree;
  town_.crowd.face(mind.npc, {std::cos(heading_rad), std::sin(heading_rad)});
}

void Conversations::begin(Mind& first, Mind& second) {
  const variation::Cloud& cloud = pool_.rules.clouds.distance_m;
  const float distance_m = nav::xz_length(
      nav::xz(town_.position(first.npc).position - town_.position(second.npc).position));
  // A crowd may have kept them from their spots.
  if (distance_m < cloud.least - 1e-3F || distance_m > cloud.most + 1e-3F) return end(first.npc);
  for (const auto& [mind, partner] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    end_at(mind->npc, town_.tick + pool_.rules.conversation.ticks);
    turn_to(*mind, *partner);
  }
  exchange_news(first, second, distance_m);
}

void Conversations::exchange_news(Mind& first, Mind& second, float distance_m) {
  ++begun_;
  for (const auto& [mind, partner] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    if (town_.recording) {
      town_.note(mind->npc, "talked",
                 {{"with", static_cast<double>(partner->id)},
                  {"distance", distance_m},
                  {"facing", draw_facing(*mind)},
                  {"familiarity", familiarity(first, second)}});
    }
    const int told = news_.tell(*mind, *partner);
    if (told > 0) avoidance_.review(*partner);
    told_ += told;
  }
}

bool Conversations::is_talking(Slot npc) const {
  return activities_.top(npc) == kind_ && pool_.holds(npc);
}

void Conversations::on_event(Slot npc, ActivityEvent event) {
  const auto talk = talks_.find(npc);
  if (talk == talks_.end()) return;
  const Slot partner = talk->second.partner;
  if (event != ActivityEvent::kArrived || !is_talking(npc) || !is_talking(partner)) return end(npc);
  if (!std::exchange(talk->second.arrived, true) && talks_.at(partner).arrived)
    begin(*pool_.edit_without_glance(partner), *pool_.edit_without_glance(npc));
}

void Conversations::leave(Slot npc) {
  talks_.erase(npc);
  town_.mark_attention_changed(npc);
  if (Mind* mind = pool_.edit_without_glance(npc))
    mind->next_talk_tick = town_.tick + pool_.rules.conversation.cooldown_ticks;
  activities_.end(npc, kind_);
}

void Conversations::end(Slot npc) {
  const std::optional<Slot> partner = partner_of(npc);
  if (!partner) return;
  leave(npc);
  if (partner_of(*partner) == npc) leave(*partner);
}

void Conversations::end_at(Slot npc, proto::Tick tick) {
  talks_.at(npc).end_tick = tick;
  endings_.emplace(tick, npc);
}

void Conversations::advance() {
  for (; !endings_.empty() && endings_.top().first <= town_.tick; endings_.pop()) {
    const auto [tick, npc] = endings_.top();
    const auto talk = talks_.find(npc);
    if (talk != talks_.end() && talk->second.end_tick == tick) end(npc);
  }
}

std::optional<Slot> Conversations::partner_of(Slot npc) const {
  const auto talk = talks_.find(npc);
  return talk == talks_.end() ? std::nullopt : std::optional(talk->second.partner);
}

void Conversations::mend(Slot npc) {
  const std::optional<Slot> partner = partner_of(npc);
  if (!partner) return activities_.end(npc, kind_);
  if (partner_of(*partner) != npc || !is_talking(npc) || !is_talking(*partner) ||
      !pool_.has(*pool_.find(npc), world::kConversation)) {
    end(npc);
  }
}

void Conversations::add_section() {
  const auto save = [this](Slot npc, saved::Conversation& out, SnapshotWriter&) {
    const auto talk = talks_.find(npc);
    if (talk == talks_.end()) return false;
    out.set_partner(town_.roster.id_of(talk->second.partner));
    out.set_arrived(talk->second.arrived);
    out.set_end_tick(talk->second.end_tick);
    return true;
  };
  const auto load = [this](Slot npc, const saved::Conversation& in, SnapshotReader& reader) {
    const std::optional<Slot> partner = town_.roster.slot_of(in.partner());
    reader.require(partner != npc, "partner");
    if (!partner) return;
    const proto::Tick end_tick = reader.tick(in.end_tick());
    talks_[npc] = {*partner, in.arrived()};
    end_at(npc, end_tick);
  };
  // Nothing is mended after an exact restore, so damage must be refused there.
  const auto check_pairs = [this](StateStream& stream) {
    if (!stream.reading()) return;
    for (const auto& [npc, talk] : talks_)
      stream.require(partner_of(talk.partner) == npc, "a conversation");
  };
  const auto list = [this] {
    std::vector<Slot> npcs;
    for (const auto& [npc, talk] : talks_) npcs.push_back(npc);
    return npcs;
  };
  town_.sections.add("conversations")
      .npcs<saved::Conversation>(save, load)
      .among(list)
      .exact(check_pairs);
}

}  // namespace townsfolk::sim
