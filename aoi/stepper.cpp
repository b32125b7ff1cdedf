#include "aoi/stepper.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "aoi/radix_sort.h"
#include "aoi/threads.h"

namespace townsfolk::aoi {
namespace {

// The nodes that the scan of a typical view visits.
constexpr std::size_t kWorkPerView = 512;

bool views_overlap(const Keys& a, const Keys& b, Node low) {
  return std::ranges::all_of(kAxes, [&](Axis axis) {
    return a[axis][low] < b[axis][low + 1] && b[axis][low] < a[axis][low + 1];
  });
}

template <typename Test>
void drop_records(Buffer<Record>& records, std::size_t first, Test is_dropped) {
  records.end_at(std::remove_if(records.begin() + first, records.end(),
                                [&](Record record) { return is_dropped(to_event(record)); }));
}

}  // namespace

Stepper::Stepper(const std::array<Key, 2>& last_keys, Key hysteresis, bool always_sorted)
    : lists_(last_keys),
      plan_(lists_, std::ranges::max(last_keys)),
      hysteresis_(hysteresis),
      always_sorted_(always_sorted) {}

std::span<const Event> Stepper::step(KeyTable& table) {
  // While there is no observer, changes wait in the table. The lists catch up when one is added.
  if (!always_sorted_ && !plan_.any_observers() && !table.any_observer_touched()) return {};
  plan_.make(table, removed_);
  if (plan_.blocks().empty()) return {};

  record_jumping_views(table.was(), table.now(), Change::kLeave);
  update_lists(table);
  record_jumping_views(table.now(), table.was(), Change::kEnter);

  sort_records(table);
  net_records();
  hysteresis_.apply(table.now(), removed_, records_, spare_records_);
  publish();

  table.commit(plan_.blocks());
  removed_.clear();
  return events_;
}

template <typename Task>
void Stepper::run_workers(std::size_t work, std::size_t count, Task task) {
  const std::size_t threads = threads_for(work);
  if (workers_.size() < threads) workers_.resize(threads);
  parallel_for_each(threads, count,
                    [&](std::size_t thread, std::size_t index) { task(workers_[thread], index); });
}

// A jumping observer's leaves are read from the lists before they change, and its enters after.
void Stepper::record_jumping_views(const Keys& keys, const Keys& other_keys, Change change) {
  const std::span<const Node> lows = plan_.jumping_observers();
  run_workers(lows.size() * kWorkPerView, lows.size(), [&](Worker& worker, std::size_t index) {
    const Node low = lows[index];
    worker.view.clear();
    lists_.collect_view(keys, low, worker.view);
    const Record observer_part = make_record(observer_of(low), 0, change == Change::kEnter);
    Record* out = worker.records.room(worker.view.size());
    // A pair that stays in view gives no event, and leaving it out here saves work in the sort.
    const bool views_share = !removed_.contains(low) && views_overlap(keys, other_keys, low);
    for (const Node entity : worker.view) {
      *out = observer_part | make_record(0, entity, false);
      out += views_share && other_keys.holds(low, entity) && !removed_.contains(entity) ? 0 : 1;
    }
    worker.records.end_at(out);
  });
}

void Stepper::update_lists(const KeyTable& table) {
  const std::span<const ListTask> tasks = plan_.tasks();
  plan_.hold_jumpers(table);
  run_workers(plan_.work(), tasks.size(),
              [&](Worker& worker, std::size_t index) { update_list(table, tasks[index], worker); });
  plan_.release_jumpers(table);
}

void Stepper::update_list(const KeyTable& table, const ListTask& task, Worker& worker) {
  const Axis axis = lists_.axis_of(task.list);
  const NodeSet& jumpers = plan_.jumpers();
  List& list = lists_[task.list];
  Buffer<Record>& records = worker.records;
  const std::size_t first_record = records.size();

  SplitKeys keys;
  if (plan_.slides_whole_lists()) {
    keys = worker.slider.slide(table, axis, list.nodes(), records);
  } else {
    worker.slider.slide_sweeps(table, axis, list.nodes(), task.edits, records);
  }
  if (!jumpers.empty()) {
    // Drops enters of jumpers: the view slid over the jumper's old position.
    drop_records(records, first_record, [&](const Event& event) {
      return jumpers.contains(static_cast<Node>(event.entity)) && event.change == Change::kEnter;
    });
  }

  worker.editor.locate(task.edits, list.nodes(), keys, table.now()[axis]);
  if (axis == kX) worker.editor.record_jumps(table, list.nodes(), plan_.widest_view(), records);
  worker.editor.apply(list);
  if (!plan_.jumping_observers().empty()) {
    drop_records(records, first_record, [&](const Event& event) {
      return jumpers.contains(low_sentinel(event.observer));
    });
  }
}

// Sorting makes the order independent of which thread and vector width found a record.
void Stepper::sort_records(const KeyTable& table) {
  records_.recycle();
  spare_records_.recycle();
  std::swap(records_, workers_.front().records);
  for (Worker& worker : std::span(workers_).subspan(1)) {
    records_.append(worker.records);
    worker.records.recycle();
  }
  if (records_.empty()) return;
  const int entity_bits = std::bit_width(table.entity_capacity() - 1);
  const int observer_bits = std::bit_width(table.observer_capacity() - 1);
  radix_sort(records_, spare_records_, observer_bits + entity_bits, [entity_bits](Record record) {
    const Event event = to_event(record);
    return std::uint64_t{event.observer} << entity_bits | event.entity;
  });
}

// Reduces the records to net changes. Both axes may find the same change, and a jump within a view
// finds both a leave and an enter.
void Stepper::net_records() {
  Record* out = records_.begin();
  const Record* const end = records_.end();
  for (const Record* next = records_.begin(); next != end;) {
    const Record first = *next++;
    bool both = false;
    for (; next != end && same_pair(*next, first); ++next) both |= *next != first;
    if (!both) {
      *out++ = first;
    } else if (removed_.contains_either(to_event(first).observer, to_event(first).entity)) {
      *out++ = first & ~Record{1};
      *out++ = first | 1;
    }
  }
  records_.end_at(out);
}

void Stepper::publish() {
  events_.recycle();
  events_.end_at(std::ranges::transform(records_, events_.room(records_.size()), [](Record record) {
                   return to_event(record);
                 }).out);
}

std::vector<std::uint32_t> Stepper::view(const KeyTable& table, std::uint32_t observer) const {
  if (observer >= table.observer_capacity()) return {};
  Buffer<Node> entities;
  lists_.collect_view(table.was(), low_sentinel(observer), entities);
  hysteresis_.collect(observer, entities);
  std::ranges::sort(entities);
  return {entities.begin(), entities.end()};
}

std::size_t Stepper::memory_bytes() const {
  std::size_t bytes = sizeof(*this) + lists_.memory_bytes() + plan_.memory_bytes() +
                      hysteresis_.memory_bytes() + removed_.memory_bytes() +
                      total_heap_bytes(workers_, records_, spare_records_, events_);
  for (const Worker& worker : workers_) {
    bytes += worker.slider.memory_bytes() + worker.editor.memory_bytes() +
             total_heap_bytes(worker.view, worker.records);
  }
  return bytes;
}

}  // namespace townsfolk::aoi
