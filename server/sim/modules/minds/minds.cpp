#include "server/sim/modules/minds/minds.h"

#include <cmath>
#include <functional>

#include "server/sim/modules/minds/glances.h"
#include "server/sim/modules/minds/mind_inspector.h"
#include "server/sim/modules/minds/mind_lifecycle.h"
#include "server/sim/modules/minds/mind_orders.h"
#include "server/sim/modules/minds/player_sightings.h"
#include "server/sim/modules/minds/tree_words.h"

namespace townsfolk::sim {
namespace {

// Owns the parts of the mind, and runs them in order. Each part uses only those declared before it.
class Minds final : public Module {
 public:
  explicit Minds(const Services& services)
      : town_(services.town),
        pool_(town_, services.is_large_town),
        perception_(pool_, services.spatial, services.activities, services.agenda),
        moods_(pool_, services.trees),
        avoidance_(pool_, memories_, services.activities, services.agenda, services.reservations),
        errands_(pool_, memories_, moods_, avoidance_, services.activities, services.agenda,
                 services.reservations),
        conversations_(pool_, acquaintances_, news_, moods_, avoidance_, services.activities),
        responses_(pool_, memories_, acquaintances_, news_, moods_, avoidance_, errands_, lessons_,
                   services.trees),
        words_(pool_, conversations_, services.greetings) {
    connect_hooks(town_.hooks);
    words_.add_questions(services.words, memories_, acquaintances_, moods_);
    words_.add_actions(services.words, moods_, errands_, lessons_, stimuli_);
    add_mind_orders(services.orders, pool_, acquaintances_, stimuli_);
    services.greetings.meeting.connect(std::bind_front(&Minds::on_meeting, this));
    services.shows.inviting.connect(std::bind_front(&Minds::on_invitation, this));
  }

 private:
  void connect_hooks(Hooks& hooks) {
    hooks.entered.connect(std::bind_front(&Minds::on_entered, this));
    hooks.leaving.connect([this](Slot npc) {
      conversations_.end(npc);
      errands_.remove(npc);
      avoidance_.remove(npc);
      pool_.remove(npc);
    });
    hooks.find_partner.connect([this](Slot npc, Person& partner) {
      if (const auto other = conversations_.partner_of(npc))
        partner = Person::npc(town_.roster.id_of(*other));
    });
    hooks.calendar_jumped.connect([this] { catch_up(true); });
    hooks.wake.connect([this] { stimuli_.advance(); });
    hooks.decide.connect([this] {
      errands_.start_asked();
      errands_.advance();
      conversations_.advance();
      avoidance_.advance();
    });
    hooks.react.connect([this](const TickEvents&) {
      glances_.advance();
      player_sightings_.advance();
      errands_.start_asked();
    });
    hooks.creature_caused_stimulus.connect([this](Slot creature, std::string_view name) {
      if (const auto stimulus = world::find_named(pool_.rules.stimuli, name)) {
        stimuli_.emit({*stimulus,
                       town_.entities.position(creature),
                       {kAboutNpc, town_.entities.id_of(creature)}});
      }
    });
    hooks.metrics.connect(std::bind_front(&Minds::add_metrics, this));
  }

  void on_entered(std::span<const Slot> npcs, Entry entry) {
    for (const Slot npc : npcs) lifecycle_.enter(npc, entry);
    if (entry == Entry::kReload || entry == Entry::kHandOver) {
      for (const Slot npc : npcs) {
        errands_.mend(npc);
        conversations_.mend(npc);
        avoidance_.mend(npc);
      }
    }
    if (entry != Entry::kNewTown && entry != Entry::kReload) return;
    for (const Slot npc : npcs) introduce_party(npc);
    catch_up(town_.tick == 0);
  }

  void introduce_party(Slot npc) {
    const std::span<const proto::NpcId> party = town_.roster.party_of(npc);
    Mind* mind = party.empty() ? nullptr : pool_.edit_without_glance(npc);
    for (const proto::NpcId id : party) {
      if (mind != nullptr && id != mind->id) acquaintances_.know_well(*mind, {kAboutNpc, id});
    }
  }

  // Call it when the time may have changed at once. `now_is_new` is false if a tick has already run
  // at this moment of the calendar.
  void catch_up(bool now_is_new) {
    stimuli_.schedule_after({town_.now().ms - (now_is_new ? 1 : 0)});
  }

  // An NPC remembers a player whom it meets, and does not greet one whom it avoids.
  void on_meeting(Greetings::Meeting& meeting) {
    Mind* mind = pool_.edit(meeting.npc);
    if (mind == nullptr) return;
    const memory::Subject player{kAboutPlayer, meeting.avatar};
    acquaintances_.greet(*mind, player);
    if (acquaintances_.avoids(*mind, player)) meeting.greets = false;
  }

  // Each factor multiplies the odds that the NPC accepts, so a chance of 0 or 1 stays as it is.
  void on_invitation(Shows::Invitation& invitation) const {
    const Mind* mind = pool_.find(invitation.npc);
    if (mind == nullptr) return;
    if (avoidance_.reason_to_avoid(*mind, invitation.stage) != nullptr) {
      invitation.chance = 0;
      return;
    }
    float doublings = 2 * (moods_.level(*mind, emotion::kFun) - 0.5F);
    if (const auto felt = mind->feelings.strongest(pool_.tick())) {
      const bool is_pleasant = pool_.rules.emotions[felt->emotion].appraisal.when.is_pleasant();
      doublings += (is_pleasant ? 2.0F : -4.0F) * felt->intensity;
    }
    if (invitation.performer != kNoSlot) {
      const memory::Subject who{kAboutNpc, town_.roster.id_of(invitation.performer)};
      doublings += acquaintances_.familiarity(*mind, who) + 3 * acquaintances_.regard(*mind, who);
    }
    const float yes = invitation.chance * mind->personality.factor(pool_.rules.show_traits) *
                      std::exp2(doublings);
    invitation.chance = yes / (yes + 1 - invitation.chance);
  }

  void add_metrics(std::vector<Metric>& metrics) const {
    const auto count = [&](std::string_view name, std::string_view help, std::uint64_t value,
                           Metric::Label label = {}) {
      metrics.push_back({name, help, Metric::Kind::kCounter, static_cast<double>(value), label});
    };
    metrics.push_back({"minds", "NPCs who have a mind", Metric::Kind::kGauge,
                       static_cast<double>(pool_.living_count())});
    count("stimuli_total", "Stimuli that have happened", stimuli_.emitted_count());
    count("stimuli_dropped_total", "Stimuli left out because too many were going on",
          stimuli_.dropped_count());
    count("perceptions_total", "Times that an NPC has perceived a stimulus",
          responses_.perceived_count());
    for (std::size_t index = 0; index < emotion::kEmotionNames.size(); ++index) {
      count("emotions_total", "Emotions that have begun", moods_.begun_count(index),
            {"emotion", emotion::kEmotionNames[index]});
    }
    count("errands_total", "Errands and reactions that have begun", errands_.begun_count());
    count("conversations_total", "Conversations that have begun", conversations_.begun_count());
    count("unwatched_conversations_total", "Those of the conversations that no client watched",
          conversations_.unwatched_count());
    count("glances_total", "Glances that NPCs have taken", glances_.taken_count());
    count("glances_postponed_total", "Glances put off because a tick had too many",
          glances_.postponed_count());
    count("tellings_total", "Memories that have been passed on", conversations_.told_count());
  }

  Town& town_;
  MindPool pool_;
  Perception perception_;
  Memories memories_{pool_};
  Acquaintances acquaintances_{pool_, memories_};
  News news_{pool_, memories_, acquaintances_};
  Moods moods_;
  MindLifecycle lifecycle_{pool_, memories_, moods_};
  Avoidance avoidance_;
  Errands errands_;
  Lessons lessons_{pool_, memories_, errands_};
  Conversations conversations_;
  Responses responses_;
  Stimuli stimuli_{pool_, perception_, responses_};
  Glances glances_{pool_, perception_, acquaintances_, moods_, errands_, conversations_, stimuli_};
  PlayerSightings player_sightings_{pool_, perception_, acquaintances_, responses_};
  TreeWords words_;
  MindInspector inspector_{pool_, memories_, moods_, avoidance_};
};

}  // namespace

std::unique_ptr<Module> make_minds(const Services& services) {
  if (services.town.world.minds) return std::make_unique<Minds>(services);
  services.orders.refuse("emit_stimulus", "nobody in this world has senses: give a role a mind");
  return nullptr;
}

}  // namespace townsfolk::sim
