#include "cognition/learning/features.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::learning {
namespace {

constexpr int kKnotMinutesMin = 30;
constexpr std::uint32_t kValueSpans = 20;
// The spans on each side of a bound. They are narrower near it, where one step decides the result.
constexpr std::uint32_t kGapSpans = 5;
// Evenly spaced spans on each side of a bound. They show whether whole activities will hit the
// bound or overshoot it.
constexpr std::uint32_t kFineSpans = 20;
// Each row of knots has a spare one at its end, whose weight is always 0.
constexpr std::uint32_t kValueKnots = kValueSpans + 2;
constexpr std::uint32_t kGapKnots = 2 * kGapSpans + 2;
constexpr std::uint32_t kFineKnots = 2 * kFineSpans + 2;
constexpr std::uint32_t kInputsPerAttribute = 1 + kValueKnots + 2 * (1 + kGapKnots) + kFineKnots;
constexpr std::uint32_t kInputsPerLimit = 5;
constexpr std::size_t kAttributeTermsMax = 11;

struct TermWriter {
  void put(std::uint32_t column, float value) {
    *next = {column, value};
    next += value != 0 ? 1 : 0;
  }

  void spread(std::uint32_t first_knot, float position) {
    const auto knot = static_cast<int>(position);
    const float share = position - static_cast<float>(knot);
    *next++ = {first_knot + knot, 1 - share};
    put(first_knot + knot + 1, share);
  }

  // `gap` is a share of the attribute's range, and is negative inside the bound.
  void put_gap(std::uint32_t first, float gap) {
    constexpr float kGapScale = 3;
    put(first, std::max(gap, 0.0F) * kGapScale);
    const float root = std::min(std::sqrt(std::abs(gap)), 1.0F);
    spread(first + 1, (1 + std::copysign(root, gap)) * kGapSpans);
  }

  SparseRows::Term* next;
};

}  // namespace

Features::Features(const Rules& rules)
    : outlook_part_(kFirstAttributePart + rules.attributes.size()),
      parts_(outlook_part_ + (rules.limited.empty() ? 0 : 1)),
      part_terms_max_(std::max(kAttributeTermsMax, rules.limited.size() * kInputsPerLimit)),
      knots_per_minute_(1.0F / std::max(rules.step_minutes(), kKnotMinutesMin)),
      per_minute_(1.0F / rules.day_minutes),
      first_day_(static_cast<std::uint32_t>(rules.day_minutes * knots_per_minute_) + 3),
      first_place_(first_day_ + kDaysAheadMax),
      first_previous_(first_place_ + rules.places.size()),
      first_attribute_(first_previous_ + rules.activities.size()),
      first_limit_(first_attribute_ + rules.attributes.size() * kInputsPerAttribute),
      count_(first_limit_ + rules.limited.size() * kInputsPerLimit) {
  for (const std::uint8_t index : rules.limited) {
    const Activity& activity = rules.activities[index];
    per_open_minute_.push_back(1.0F / static_cast<float>(activity.closes - activity.opens));
  }
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    least_[i] = rules.attributes[i].least;
    per_amount_[i] = 1.0F / static_cast<float>(rules.attributes[i].most - least_[i]);
  }
}

SparseRows::Term* Features::write_outlook(const Situation& now, const Outlook& outlook,
                                          SparseRows::Term* terms) const {
  constexpr float kLaterScale = 0.5F;
  TermWriter out{terms};
  const int days = std::min(now.days_left, static_cast<int>(outlook.size()) - now.day);
  for (std::uint32_t limit = 0; limit < per_open_minute_.size(); ++limit) {
    const auto allowed_share = [&](int ahead, int minute) {
      if (ahead >= days) return 0.0F;
      return static_cast<float>(outlook[now.day + ahead][limit].minutes_from(minute)) *
             per_open_minute_[limit];
    };
    // The days after today, each discounted as its progress is.
    float later = 0;
    for (int ahead = days - 1; ahead > 0; --ahead) {
      later = kNightDiscount * (later + allowed_share(ahead, 0));
    }
    const float today = allowed_share(0, now.minute);
    const std::uint32_t first = first_limit_ + limit * kInputsPerLimit;
    out.put(first, 2 * today);
    out.put(first + 1, today == 0 ? 1 : 0);
    out.put(first + 2, allowed_share(1, 0));
    out.put(first + 3, kLaterScale * later);
    out.put(first + 4, std::min(later, 1.0F));
  }
  return out.next;
}

SparseRows::Term* Features::write(std::size_t part, const Situation& now, const Bounds& targets,
                                  const Outlook& outlook, SparseRows::Term* terms) const {
  if (part == outlook_part_) return write_outlook(now, outlook, terms);
  TermWriter out{terms};
  if (part == kTimePart) {
    out.put(0, 2 * (1 - now.minute * per_minute_));
    out.spread(1, now.minute * knots_per_minute_);
    out.put(first_day_ + now.days_left - 1, 1);
    return out.next;
  }
  if (part == kActivityPart) {
    out.put(first_place_ + now.place, 1);
    out.put(first_previous_ + now.previous, 1);
    return out.next;
  }
  const std::size_t i = part - kFirstAttributePart;
  const std::uint32_t first = first_attribute_ + i * kInputsPerAttribute;
  const Amount amount = now.attributes[i];
  const auto share = [&](Amount span) { return static_cast<float>(span) * per_amount_[i]; };
  const float value = share(amount - least_[i]);
  out.put(first, 2 * value - 1);
  out.spread(first + 1, value * kValueSpans);
  const std::uint32_t first_gap = first + 1 + kValueKnots;
  if (targets.has_low(i)) out.put_gap(first_gap, share(targets.low[i] - amount));
  if (targets.has_high(i)) out.put_gap(first_gap + 1 + kGapKnots, share(amount - targets.high[i]));
  if (targets.has_low(i) || targets.has_high(i)) {
    const Amount bound = targets.has_low(i) ? targets.low[i] : targets.high[i];
    out.spread(first_gap + 2 * (1 + kGapKnots),
               (1 + std::clamp(share(bound - amount), -1.0F, 1.0F)) * kFineSpans);
  }
  return out.next;
}

void Features::describe(const Situation& now, const Bounds& targets, const Outlook& outlook,
                        SparseRows& rows) const {
  SparseRows::Term* end = rows.begin_row(outlook_part_ * kAttributeTermsMax + part_terms_max_);
  for (std::size_t part = 0; part < parts_; ++part) {
    end = write(part, now, targets, outlook, end);
  }
  rows.end_row(end);
}

void Features::describe_part(std::size_t part, const Situation& now, const Bounds& targets,
                             const Outlook& outlook, SparseRows& rows) const {
  rows.end_row(write(part, now, targets, outlook, rows.begin_row(part_terms_max_)));
}

}  // namespace townsfolk::learning
