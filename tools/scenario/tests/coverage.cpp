#include "tools/scenario/tests/coverage.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::scenario {

using schedule::kMsPerDay;
using schedule::Moment;

void Coverage::add(Moment now) {
  const std::int64_t ms = now.ms - window_.from_ms;
  if (spans_.empty() || ms < spans_.back().last || ms > spans_.back().last + tick_ms_) {
    spans_.push_back({ms, ms});
  }
  spans_.back().last = ms;
}

// What the run covered of each day's window, from that window's start, in order.
std::vector<Coverage::Span> Coverage::parts_of_windows(std::optional<std::int64_t> only_day) const {
  std::vector<Span> parts;
  for (const auto& [first, last] : spans_) {
    const std::int64_t last_day = only_day.value_or(Moment{last}.day());
    for (std::int64_t day = only_day.value_or(Moment{first}.day()); day <= last_day; ++day) {
      const std::int64_t start = Moment::on(day, 0).ms;
      if (last >= start && first < start + window_.length_ms) {
        parts.push_back({first - start, last - start});
      }
    }
  }
  std::ranges::sort(parts, {}, &Span::first);
  return parts;
}

bool Coverage::touches(std::int64_t day) const { return !parts_of_windows(day).empty(); }

// With only one end written, the run need reach only that end.
std::optional<std::int64_t> Coverage::first_gap_ms(std::optional<std::int64_t> only_day) const {
  std::int64_t reached = window_.has_from ? 0 : window_.length_ms - 1;
  const std::int64_t end = window_.has_until ? window_.length_ms : 1;
  for (const auto& [first, last] : parts_of_windows(only_day)) {
    if (first > reached + tick_ms_) break;
    if (last + tick_ms_ >= end) return std::nullopt;
    reached = std::max(reached, last);
  }
  return reached;
}

std::optional<std::int64_t> Coverage::day_jumped_over() const {
  for (std::size_t next = 1; next < spans_.size(); ++next) {
    const std::int64_t day = Moment{spans_[next - 1].last}.day() + 1;
    const std::int64_t end = (day - 1) * kMsPerDay + window_.length_ms;
    if (end <= spans_[next].first && !touches(day)) return day;
  }
  return std::nullopt;
}

std::string Coverage::why_incomplete() const {
  if (!window_.has_from && !window_.has_until) return "";
  const auto gap_text = [this](std::int64_t gap_ms, const std::string& on_day) {
    return fmt::format(
        "the run covers only a part of its time{}, and has a gap at {}; change 'from' or 'until', "
        "or the test's 'start', 'for' or 'orders'",
        on_day, schedule::format_time_of_day(Moment{window_.from_ms + gap_ms + 1}.time_s()));
  };
  for (const std::int64_t day : window_.days) {
    if (const auto gap = first_gap_ms(day)) return gap_text(*gap, fmt::format(" on day {}", day));
  }
  if (!window_.days.empty()) return "";
  if (const auto day = day_jumped_over()) {
    return fmt::format(
        "'set_clock' jumped over its time on day {}; list the days that count under 'day'", *day);
  }
  const auto gap = first_gap_ms(std::nullopt);
  return gap ? gap_text(*gap, "") : "";
}

}  // namespace townsfolk::scenario
