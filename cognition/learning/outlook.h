#pragma once

#include <cstdint>
#include <vector>

#include "cognition/learning/rules.h"

// When the activities that follow the calendar are allowed, today and on the days to come.
namespace townsfolk::learning {

// The parts of one day in which an activity is allowed. Times are minutes of the planned day.
class Hours {
 public:
  struct Span {
    int from = 0;
    int until = 0;

    bool operator==(const Span&) const = default;
  };
  // It is later than the end of any day.
  static constexpr int kNoStart = 20'000;

  // Call it in order of time. A span that reaches the one before is joined to it.
  void add(Span span);
  // Keeps only the spans in which the activity is open for as long as it lasts.
  void fit_to(const Activity& activity);

  const std::vector<Span>& spans() const { return spans_; }
  // The first minute, from `earliest` on, at which so many minutes in a row are allowed.
  int first_start(int earliest, int minutes) const;
  // The allowed minutes from that minute on.
  int minutes_from(int minute) const;

  bool operator==(const Hours&) const = default;

 private:
  std::vector<Span> spans_;
};

// The hours of each of Rules::limited on one day.
using DayHours = std::vector<Hours>;
// One entry for each day, from the day on which Situation::day is 0. It is empty if the rules have
// no limited activity.
using Outlook = std::vector<DayHours>;

// It is 0 where there is no limited activity. Saves hold it.
std::uint64_t hash_of(const DayHours& hours);

// The most that activities could move an attribute up (1) or down (-1) in one day, if there were no
// walks and no needs. With no `hours`, every activity is allowed.
std::int64_t day_change_bound(const Rules& rules, std::size_t attribute, int direction,
                              const DayHours& hours = {});

}  // namespace townsfolk::learning
