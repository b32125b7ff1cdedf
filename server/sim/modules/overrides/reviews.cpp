#include "server/sim/modules/overrides/reviews.h"

namespace townsfolk::sim {
namespace {

// A tick looks at up to 16,384 NPCs, or sends 1,024 somewhere else.
constexpr int kReviewWorkPerTick = 16'384;
constexpr int kReviewWorkPerChange = 16;
constexpr int kPassedSlotsPerTick = 131'072;

}  // namespace

Reviews::Reviews(const Services& services, Review review)
    : town_(services.town),
      conditions_(services.conditions),
      review_(std::move(review)),
      is_large_town_(services.is_large_town),
      is_asked_(town_.roster.slot_count()) {
  for (const behaviour::Condition& condition : town_.world.program.code().conditions) {
    for (const behaviour::Condition::TownPart& part : condition.town_parts)
      parts_.push_back({&part});
  }
  town_.date.changed.connect([this] { may_have_changed_ = true; });
  town_.values.changed.connect([this] { may_have_changed_ = true; });
  services.attributes.condition_input_changed.connect([this](Slot npc) { ask(npc); });
  town_.hooks.calendar_jumped.connect([this] { ask_everyone(Travel::kAtOnce); });
  town_.hooks.entered.connect([this](std::span<const Slot> /*npcs*/, Entry entry) {
    if (entry == Entry::kNewTown || entry == Entry::kReload) update_digests();
  });
  town_.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"npcs_awaiting_conditions",
                       "NPCs that a change of an override's or a presence's condition has not "
                       "reached yet.",
                       Metric::Kind::kGauge,
                       static_cast<double>(std::min<std::size_t>(left_in_round_ + asked_.size(),
                                                                 town_.roster.living_count()))});
  });
  town_.sections.add("reviews").exact(std::bind_front(&Reviews::serialize, this));
}

void Reviews::ask(Slot npc) {
  if (is_asked_[npc]) return;
  is_asked_[npc] = true;
  asked_.push_back(npc);
}

void Reviews::ask_everyone(Travel travel) {
  left_in_round_ = town_.roster.slot_count();
  if (travel == Travel::kAtOnce) left_to_jump_ = left_in_round_;
  if (is_large_town_ && !town_.avatars.empty()) left_in_pass_ = left_in_round_;
}

void Reviews::ask_watched() {
  for (int slots = 0; slots < kPassedSlotsPerTick && left_in_pass_ > 0; ++slots, --left_in_pass_) {
    const Slot npc(next_in_pass_);
    if (++next_in_pass_ == town_.roster.slot_count()) next_in_pass_ = 0;
    if (town_.crowd.is_watched(npc)) ask(npc);
  }
}

bool Reviews::update_digests() {
  const bool looks_at_all = std::exchange(may_have_changed_, false);
  bool changed = false;
  for (auto& [part, digest] : parts_) {
    if (!looks_at_all && !part->reads_clock) continue;
    const std::uint64_t now = conditions_.digest(*part);
    changed |= std::exchange(digest, now) != now;
  }
  return changed;
}

int Reviews::cost_of_review(Slot npc, Travel travel) {
  return town_.roster.is_living(npc) && review_(npc, travel) ? kReviewWorkPerChange : 1;
}

void Reviews::advance() {
  if (update_digests()) ask_everyone(Travel::kOnFoot);
  ask_watched();
  // During a round, the queue has half of the budget. A review may add to the queue.
  const int queue_work = left_in_round_ > 0 ? kReviewWorkPerTick / 2 : kReviewWorkPerTick;
  const Travel queue_travel = left_to_jump_ > 0 ? Travel::kAtOnce : Travel::kOnFoot;
  int work = 0;
  for (std::size_t left = asked_.size(); left > 0 && work < queue_work; --left) {
    const Slot npc = asked_.front();
    asked_.pop_front();
    is_asked_[npc] = false;
    work += cost_of_review(npc, queue_travel);
  }
  for (; left_in_round_ > 0 && work < kReviewWorkPerTick; --left_in_round_) {
    const Slot npc(next_in_round_);
    next_in_round_ = (next_in_round_ + 1) % town_.roster.slot_count();
    work += cost_of_review(npc, left_to_jump_ > 0 ? Travel::kAtOnce : Travel::kOnFoot);
    if (left_to_jump_ > 0) --left_to_jump_;
  }
}

void Reviews::serialize(StateStream& stream) {
  const std::uint32_t slots = town_.roster.slot_count();
  for (Part& part : parts_) stream.fields(part.digest);
  stream.fields(asked_);
  stream.field_within(next_in_round_, 0, std::max(slots, 1U) - 1, "an NPC");
  stream.field_within(left_in_round_, 0, slots, "a number of NPCs");
  stream.field_within(left_to_jump_, 0, left_in_round_, "a number of NPCs");
  stream.field_within(next_in_pass_, 0, std::max(slots, 1U) - 1, "an NPC");
  stream.field_within(left_in_pass_, 0, slots, "a number of NPCs");
  if (!stream.reading()) return;
  for (const Slot npc : asked_) {
    stream.require(npc.index() < slots, "an NPC");
    is_asked_[npc] = true;
  }
}

}  // namespace townsfolk::sim
