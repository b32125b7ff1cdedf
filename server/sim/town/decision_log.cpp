#include "server/sim/town/decision_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

// {0} is the place and {1} the template.
struct Wording {
  std::string_view action;
  std::string_view usual_reason;
};

// By Decision::Kind.
constexpr auto kWordings = std::to_array<Wording>({
    {"", ""},
    {"was put at {0} to {1}", "the town started, or its clock was set"},
    {"set out for {0} to {1}", "its schedule says so"},
    {"began to {1}", "it is at {0}"},
    {"chose to wait by {0}", "there is no room to {1}"},
    {"stopped waiting", "room came free at {0}"},
    {"gave up going to {0} to {1}", "its next row began"},
    {"stayed where it was", "no way leads to {0}"},
    {"accepted the show at {0}", "it was willing, and a slot was free"},
    {"declined the show at {0}", "not in the mood"},
    {"declined the show at {0}", "no free slot"},
    {"ignored the show at {0}", "its row cannot be interrupted"},
    {"went back to its day", "the show at {0} ended"},
    {"stopped at {0}", "the template {1} failed, and the log gives the cause"},
    {"stopped what it was doing", "it was interrupted"},
    {"took up {1} again at {0}", "what interrupted it has ended"},
    {"left {0}", "it has closed"},
    {"joined the queue at {0}", "everybody waits for a turn there"},
    {"gave up at {0}", "its patience ran out"},
    {"gave up its seat at {0}", "somebody with a more urgent need took it first"},
});
static_assert(kWordings.size() == static_cast<std::size_t>(Decision::Kind::kLast) + 1);

constexpr int kFieldsPerDecision = 5;

}  // namespace

DecisionLog::DecisionLog(std::uint32_t npcs)
    : recent_(npcs), copies_(npcs, [this](Slot npc, Recent& out) { out = recent_[npc]; }) {}

std::string DecisionLog::text(const Decision& decision, const world::World& world) const {
  const auto fill_in = [&](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), world.places[decision.place].name,
                       world.templates[decision.activity]);
  };
  const Wording& wording = kWordings[static_cast<std::size_t>(decision.kind)];
  return fill_in(wording.action) + ": " +
         (decision.cause != 0 ? causes_[decision.cause] : fill_in(wording.usual_reason));
}

void DecisionLog::add(Slot npc, Decision decision, std::string_view cause) {
  if (!cause.empty()) {
    auto known = cause_indices_.find(absl::string_view(cause.data(), cause.size()));
    if (known == cause_indices_.end() && causes_.size() <= UINT16_MAX) {
      known = cause_indices_.emplace(std::string(cause), causes_.size()).first;
      causes_.emplace_back(cause);
    }
    if (known != cause_indices_.end()) decision.cause = known->second;
  }
  Recent& recent = edit(npc);
  const Decision& last = recent.back();
  if (last.kind != decision.kind || last.place != decision.place ||
      last.activity != decision.activity || last.cause != decision.cause) {
    std::shift_left(recent.begin(), recent.end(), 1);
  }
  recent.back() = decision;
}

std::vector<Decision> DecisionLog::of(Slot npc) const {
  std::vector<Decision> made(recent_[npc].begin(), recent_[npc].end());
  std::erase_if(made, [](const Decision& each) { return each.kind == Decision::Kind::kNone; });
  return made;
}

void DecisionLog::add_sections(Sections& sections) {
  const auto capture = [this](Cut& cut) {
    return [recent = copies_.capture(cut), &causes = cut.copy(causes_)](
               Slot npc, saved::Decisions& out, NpcOutput& more) mutable {
      SnapshotWriter& writer = more.writer;
      for (const Decision& made : recent.take(npc)) {
        if (made.kind == Decision::Kind::kNone) continue;
        for (const std::uint32_t field :
             {static_cast<std::uint32_t>(made.kind), made.second, writer.place(made.place),
              writer.tree(made.activity), writer.name(causes[made.cause])}) {
          out.add_fields(field);
        }
      }
      return !out.fields().empty();
    };
  };
  // A decision about a place or a template that is gone is dropped.
  const auto load = [this](Slot npc, const saved::Decisions& in, SnapshotReader& reader) {
    for (int first = 0; first + kFieldsPerDecision <= in.fields_size();
         first += kFieldsPerDecision) {
      const auto kind = static_cast<Decision::Kind>(
          reader.within<std::size_t>(in.fields(first), 1, kWordings.size() - 1, "a decision"));
      const PlaceId place = reader.place(in.fields(first + 2));
      const std::optional<behaviour::TreeId> tree = reader.tree(in.fields(first + 3));
      if (place == world::kNoPlace || !tree) continue;
      add(npc, {in.fields(first + 1), place, kind, *tree}, reader.name(in.fields(first + 4)));
    }
  };
  sections.add("decisions").captured_npcs<saved::Decisions>(capture, load);
}

}  // namespace townsfolk::sim
