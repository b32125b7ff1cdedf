#include "cognition/learning/outlook.h"

#include <algorithm>
#include <span>

#include "base/state_stream.h"

namespace townsfolk::learning {

void Hours::add(Span span) {
  if (!spans_.empty() && spans_.back().until >= span.from) {
    spans_.back().until = span.until;
  } else {
    spans_.push_back(span);
  }
}

void Hours::fit_to(const Activity& activity) {
  for (Span& span : spans_) {
    span = {std::max(span.from, activity.opens), std::min(span.until, activity.closes)};
  }
  std::erase_if(spans_, [&](Span span) { return span.until - span.from < activity.minutes; });
}

int Hours::first_start(int earliest, int minutes) const {
  for (const Span& span : spans_) {
    const int start = std::max(earliest, span.from);
    if (start + minutes <= span.until) return start;
  }
  return kNoStart;
}

int Hours::minutes_from(int minute) const {
  int sum = 0;
  for (const Span& span : spans_) sum += std::max(0, span.until - std::max(span.from, minute));
  return sum;
}

std::uint64_t hash_of(const DayHours& hours) {
  std::uint64_t hash = 0;
  for (const Hours& each : hours)
    hash = hash_bytes(std::as_bytes(std::span(each.spans())), hash + 1);
  return hash;
}

std::int64_t day_change_bound(const Rules& rules, std::size_t attribute, int direction,
                              const DayHours& hours) {
  // Each minute goes to the activity that is allowed then and moves the attribute fastest.
  double sum = 0;
  for (int minute = 0; minute < rules.day_minutes; ++minute) {
    double fastest = 0;
    for (const Activity& activity : rules.activities) {
      if (minute < activity.opens || minute >= activity.closes) continue;
      if (activity.limit < hours.size() && hours[activity.limit].first_start(minute, 1) != minute) {
        continue;
      }
      fastest = std::max(fastest, 1.0 * direction * activity.effects[attribute] / activity.minutes);
    }
    sum += fastest;
  }
  return std::llround(sum);
}

}  // namespace townsfolk::learning
