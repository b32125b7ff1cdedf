#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <optional>
#include <vector>

#include "base/check.h"
#include "server/sim/activity/activities.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/modules/social/persons.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

using Holder = Reservations::Holder;

// State that belongs to one activity of one NPC, and ends when that activity stops. A task is
// reviewed when its NPC has been marked, or its alarm is due.
template <typename Task>
class Tasks {
 public:
  using SavedTask = saved::Tasks::Task;
  // It runs beside the town, and so may read only its arguments.
  using Save = void (*)(const Task&, SavedTask&, SnapshotWriter&, const ActivityStacks&);
  // Gives nothing if the task names something that is gone.
  using Load = std::function<std::optional<Task>(Holder, const SavedTask&, const SnapshotReader&)>;

  // `ending` hears of each task just before it is erased.
  Tasks(Town& town, Activities& activities, std::string section, Save save, Load load,
        std::function<void(Holder, Task&)> ending = {})
      : town_(town),
        activities_(activities),
        ending_(std::move(ending)),
        has_any_(town.roster.slot_count()),
        alarms_(town.roster.slot_count()) {
    activities.stopped.connect([this](Holder holder) { erase(holder); });
    town.hooks.leaving.connect([this](Slot npc) {
      for (const Holder holder : of(npc)) erase(holder);
    });
    town.hooks.decide.connect([this] {
      if (tasks_.empty()) return;
      alarms_.take_due(town_.tick, due_);
      marked_.insert(marked_.end(), due_.begin(), due_.end());
    });
    town.hooks.check_invariants.connect([this] {
      for_each([this](Holder holder, Task&) { check(exists(holder), "a task has its activity"); });
      check(marked_.empty(), "no task is left to review between ticks");
    });
    add_section(std::move(section), save, std::move(load));
  }

  // Calls `visit(Holder, Task&)` for each task, in no fixed order.
  template <typename Visit>
  void for_each(const Visit& visit) {
    for (auto& [npc, own] : tasks_) {
      for (auto& [activity, task] : own) visit(Holder{npc, activity}, task);
    }
  }
  // The number of NPCs that have a task.
  std::size_t npc_count() const { return tasks_.size(); }
  bool has_any(Slot npc) const { return has_any_[npc]; }
  // The pointer lasts until that task is erased.
  Task* find(Holder holder) { return const_cast<Task*>(std::as_const(*this).find(holder)); }
  const Task* find(Holder holder) const {
    if (!has_any_[holder.npc]) return nullptr;
    const OwnTasks& own = tasks_.at(holder.npc);
    const auto found = own.find(holder.activity);
    return found == own.end() ? nullptr : &found->second;
  }
  Holder top(Slot npc) const { return {npc, activities_.top(npc)}; }
  Task* find_top(Slot npc) { return has_any_[npc] ? find(top(npc)) : nullptr; }
  const Task* find_top(Slot npc) const { return has_any_[npc] ? find(top(npc)) : nullptr; }
  absl::InlinedVector<Holder, 2> of(Slot npc) const {
    absl::InlinedVector<Holder, 2> holders;
    if (!has_any_[npc]) return holders;
    for (const auto& [activity, task] : tasks_.at(npc)) holders.push_back({npc, activity});
    return holders;
  }

  // It replaces any task of that holder, and marks the NPC.
  Task& add(Holder holder, Task task) {
    erase(holder);
    has_any_[holder.npc] = true;
    mark(holder.npc);
    return tasks_[holder.npc].emplace(holder.activity, std::move(task)).first->second;
  }
  void erase(Holder holder) {
    Task* task = find(holder);
    if (task == nullptr) return;
    if (ending_) ending_(holder, *task);
    const auto own = tasks_.find(holder.npc);
    if (own == tasks_.end()) return;
    own->second.erase(holder.activity);
    if (!own->second.empty()) return;
    tasks_.erase(own);
    has_any_[holder.npc] = false;
    alarms_.set(holder.npc, Alarms::kOff);
  }

  void mark(Slot npc) {
    if (has_any_[npc]) marked_.push_back(npc);
  }
  // An earlier alarm stays, so each review must ask again.
  void wake_at(Slot npc, proto::Tick tick) {
    if (has_any_[npc]) alarms_.set(npc, std::min(alarms_.due(npc), tick));
  }
  // Calls `review(Holder, Task&)` for each task of the marked NPCs. Gives false if there were none.
  template <typename Review>
  bool review_marked(const Review& review) {
    if (marked_.empty()) return false;
    std::vector<Slot> npcs = std::exchange(marked_, {});
    std::ranges::sort(npcs);
    npcs.erase(std::unique(npcs.begin(), npcs.end()), npcs.end());
    const auto fetch = [this](Slot npc) {
      if (const auto own = tasks_.find(npc); own != tasks_.end())
        aoi::prefetch(&own->second.begin()->second);
      alarms_.prefetch(npc);
      activities_.stacks().prefetch(npc);
      town_.crowd.prefetch_for_order(npc);
    };
    for_each_fetched<Slot>(npcs, fetch, [&](Slot npc) {
      for (const Holder holder : of(npc)) {
        if (Task* task = find(holder)) review(holder, *task);
      }
    });
    return true;
  }
  // After a reload or a hand-over, erases the tasks for which `goes_on(Holder, Task&)` is false.
  template <typename GoesOn>
  void mend(std::span<const Slot> npcs, const GoesOn& goes_on) {
    for (const Slot npc : npcs) {
      for (const Holder holder : of(npc)) {
        if (!exists(holder) || !goes_on(holder, *find(holder))) erase(holder);
      }
      mark(npc);
    }
  }

 private:
  using OwnTasks = std::map<ActivityId, Task>;

  bool exists(Holder holder) const {
    return town_.roster.is_living(holder.npc) && (holder.activity == ActivityId::kSchedule ||
                                                  activities_.has(holder.npc, holder.activity));
  }

  void add_section(std::string section, Save save, Load load) {
    const auto capture = [this, save](Cut& cut) {
      // Only the kinds of the stacks are read, and those never change.
      return [save, &kinds = activities_.stacks(), &tasks = cut.copy(tasks_),
              &has_any = cut.copy(has_any_),
              &alarms = cut.copy(alarms_)](Slot npc, saved::Tasks& out, NpcOutput& more) {
        if (!has_any[npc]) return false;
        for (const auto& [activity, task] : tasks.at(npc)) {
          SavedTask& written = *out.add_tasks();
          written.set_activity(more.writer.name(kinds.kind(activity).name));
          save(task, written, more.writer, kinds);
        }
        if (alarms.due(npc) != Alarms::kOff) out.set_wake_tick(alarms.due(npc));
        return true;
      };
    };
    const auto load_all = [this, load = std::move(load)](Slot npc, const saved::Tasks& in,
                                                         const SnapshotReader& reader) {
      for (const SavedTask& saved : in.tasks()) {
        const auto kind = activities_.stacks().find_kind(reader.name(saved.activity()));
        if (!kind || !exists({npc, *kind}) || find({npc, *kind}) != nullptr) continue;
        std::optional<Task> task = load({npc, *kind}, saved, reader);
        if (!task) continue;
        has_any_[npc] = true;
        tasks_[npc].emplace(*kind, *std::move(task));
      }
      if (in.has_wake_tick()) wake_at(npc, reader.tick(in.wake_tick()));
    };
    town_.sections.add(std::move(section)).template captured_npcs<saved::Tasks>(capture, load_all);
  }

  Town& town_;
  Activities& activities_;
  std::function<void(Holder, Task&)> ending_;
  // No entry is empty.
  absl::flat_hash_map<Slot, OwnTasks> tasks_;
  std::vector<bool> has_any_;
  Alarms alarms_;
  std::vector<Slot> due_;
  std::vector<Slot> marked_;
};

// Whether the town was loaded from durable state alone, or an NPC has come from another district.
inline bool needs_mending(Entry entry) {
  return entry == Entry::kReload || entry == Entry::kHandOver;
}

}  // namespace townsfolk::sim
