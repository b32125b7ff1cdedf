#include "server/sim/modules/minds/conversations.h"

#include <cmath>
#include <utility>

#include "server/sim/activity/activities.h"

namespace townsfolk::sim {
namespace {

// Two who have not reached their spots by then give up.
constexpr proto::Tick kStepUpTicks = proto::Tick{10} * proto::kTicksPerSecond;
constexpr float kOnTheSpotM = 0.02F;
constexpr float kNearTheSpotM = 0.3F;
constexpr float kEagernessWithNews = 4;

memory::Subject subject_of(const Mind& mind) { return {kAboutNpc, mind.id}; }

}  // namespace

bool Conversations::wants_to_talk(const Mind& mind) const {
  if (services_.town.tick < mind.next_talk_tick || !pool_.has(mind, world::kConversation))
    return false;
  constexpr std::uint64_t kUse = purpose("wish to talk");
  const world::ConversationRules& rules = pool_.rules.conversation;
  const float eagerness = mind.personality.factor(rules.traits) *
                          (0.5F + moods_.level(mind, emotion::kCompany)) *
                          (memories_.has_news(mind) ? kEagernessWithNews : 1);
  return rules.chance == 1 || pool_.draw(mind, kUse).unit() < rules.chance * eagerness;
}

bool Conversations::is_free(const Mind& mind) const {
  return services_.town.tick >= mind.next_talk_tick && !talks_.contains(mind.npc) &&
         (services_.activities.may_borrow(mind.npc, Borrower::kConversation) ||
          aversions_.is_waiting(mind.npc));
}

bool Conversations::is_willing(const Mind& mind, const Mind& other) const {
  return pool_.has(mind, world::kConversation) && is_free(mind) &&
         !memories_.avoids(mind, subject_of(other));
}

float Conversations::familiarity(const Mind& first, const Mind& second) const {
  return (memories_.familiarity(first, subject_of(second)) +
          memories_.familiarity(second, subject_of(first))) /
         2;
}

void Conversations::step_up(Mind& mind, const Mind& partner, const nav::GroundPoint& spot) {
  aversions_.stop_waiting(mind.npc);
  services_.activities.borrow(mind.npc,
                              {.borrower = Borrower::kConversation,
                               .goal = nav::Goal{spot, kOnTheSpotM, kNearTheSpotM},
                               .activity = pool_.rules.conversation.activity,
                               .status = "talking with " + memories_.name_of(subject_of(partner))});
  talks_[mind.npc] = {partner.npc};
  end_at(mind.npc, services_.town.tick + kStepUpTicks);
}

void Conversations::propose(Mind& first, Mind& second) {
  if (!is_willing(second, first) || !is_willing(first, second)) return;
  const Town& town = services_.town;
  const nav::GroundPoint here = town.position(first.npc);
  const nav::GroundPoint there = town.position(second.npc);
  const glm::vec2 gap = nav::xz(there.position - here.position);
  const float gap_m = nav::xz_length(gap);
  if (gap_m < kOnTheSpotM || !town.crowd.can_walk_straight(here, there)) return;

  // To be hailed is to recall the other, if the face is known.
  memories_.deal_with(first, subject_of(second));
  memories_.deal_with(second, subject_of(first));
  variation::Cloud cloud = pool_.rules.clouds.distance_m;
  cloud.expected = std::max(
      cloud.least, cloud.expected - pool_.rules.conversation.closer_m * familiarity(first, second));
  Random random = pool_.draw(first, purpose("distance in talk"));
  const glm::vec2 step = gap * ((gap_m - pool_.vary(cloud, random)) / 2 / gap_m);
  const nav::Trace first_way = town.mesh.trace(here, nav::xz(here.position) + step);
  const nav::Trace second_way = town.mesh.trace(there, nav::xz(there.position) - step);
  if (first_way.blocked || second_way.blocked) return;
  step_up(first, second, first_way.end);
  step_up(second, first, second_way.end);
}

float Conversations::turn_to(const Mind& mind, const Mind& partner) {
  Town& town = services_.town;
  Random random = pool_.draw(mind, purpose("facing in talk"));
  const float degrees = pool_.vary(pool_.rules.clouds.facing_degrees, random);
  const glm::vec2 gap =
      nav::xz(town.position(partner.npc).position - town.position(mind.npc).position);
  const float heading_rad = std::atan2(gap.y, gap.x) + degrees * perception::kRadPerDegree;
  town.crowd.face(mind.npc, {std::cos(heading_rad), std::sin(heading_rad)});
  return degrees;
}

void Conversations::begin(Mind& first, Mind& second) {
  Town& town = services_.town;
  const variation::Cloud& cloud = pool_.rules.clouds.distance_m;
  const float distance_m = nav::xz_length(
      nav::xz(town.position(first.npc).position - town.position(second.npc).position));
  // In a throng they may have been kept from their spots.
  if (distance_m < cloud.least - 1e-3F || distance_m > cloud.most + 1e-3F) return end(first.npc);
  ++held_;
  for (const auto& [mind, partner] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    end_at(mind->npc, town.tick + pool_.rules.conversation.ticks);
    const float facing_degrees = turn_to(*mind, *partner);
    if (town.recording) {
      town.note(mind->npc, "talked",
                {{"with", static_cast<double>(partner->id)},
                 {"distance", distance_m},
                 {"facing", facing_degrees},
                 {"familiarity", familiarity(first, second)}});
    }
    const int told = memories_.tell(*mind, *partner);
    if (told > 0) aversions_.review(*partner);
    told_ += told;
  }
}

void Conversations::hear(const DetourNews& news) {
  const auto talk = talks_.find(news.npc);
  if (talk == talks_.end() || news.borrower != Borrower::kConversation) return;
  if (services_.activities.borrower_of(news.npc) != Borrower::kConversation) return end(news.npc);
  // Otherwise the news is of the wait from which it was taken.
  if (talk->second.arrived || services_.town.crowd.state(news.npc) != nav::MoveState::kStanding)
    return;
  if (news.kind != DetourNews::Kind::kArrived) return end(news.npc);
  talk->second.arrived = true;
  const NpcId partner = talk->second.partner;
  if (talks_.at(partner).arrived) begin(*pool_.find(partner), *pool_.find(news.npc));
}

void Conversations::end(NpcId npc) {
  const std::optional<NpcId> partner = partner_of(npc);
  if (!partner) return;
  for (const NpcId each : {npc, *partner}) {
    talks_.erase(each);
    pool_.find(each)->next_talk_tick =
        services_.town.tick + pool_.rules.conversation.cooldown_ticks;
    services_.activities.give_back(each, Borrower::kConversation);
  }
}

void Conversations::end_at(NpcId npc, proto::Tick tick) {
  talks_.at(npc).end_tick = tick;
  endings_.emplace(tick, npc);
}

void Conversations::advance() {
  for (; !endings_.empty() && endings_.top().first <= services_.town.tick; endings_.pop()) {
    const auto [tick, npc] = endings_.top();
    const auto talk = talks_.find(npc);
    if (talk != talks_.end() && talk->second.end_tick == tick) end(npc);
  }
}

std::optional<NpcId> Conversations::partner_of(NpcId npc) const {
  const auto talk = talks_.find(npc);
  return talk == talks_.end() ? std::nullopt : std::optional(talk->second.partner);
}

void Conversations::serialize_shared(StateStream& state) {
  state.fields(talks_);
  if (!state.reading()) return;
  endings_ = {};
  for (const auto& [npc, talk] : talks_) {
    state.require(pool_.holds(npc) && talk.partner != npc && partner_of(talk.partner) == npc,
                  "a conversation");
    endings_.emplace(talk.end_tick, npc);
  }
}

}  // namespace townsfolk::sim
