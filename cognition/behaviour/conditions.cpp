// Compiles an expression that stands outside any tree, and finds out what it reads.

#include <fmt/format.h>

#include <algorithm>

#include "base/random.h"
#include "cognition/behaviour/builder.h"

namespace townsfolk::behaviour {
namespace {

// What an expression reads, as bits.
enum Reads : std::uint8_t { kReadsTown = 1, kReadsClock = 2, kReadsNpc = 4 };

int own_reads(const Expression& expression) {
  using enum Word;
  switch (expression.kind) {
    case Expression::Kind::kVariable:
      return expression.owner.empty() ? kReadsNpc : kReadsTown;
    case Expression::Kind::kDate:
    case Expression::Kind::kCalendarName:
      return kReadsTown;
    case Expression::Kind::kWord:
      break;
    default:
      return 0;
  }
  const Word word = expression.word;
  if (word == kBetween || word == kDaytime || word == kHour) return kReadsClock;
  const bool is_pure =
      word == kSunrise || word == kSunset || word == kListContains || word == kListLength;
  return is_pure ? 0 : kReadsNpc;
}

int reads_of(const Expression& expression) {
  int reads = own_reads(expression);
  for (const Expression& item : expression.items) reads |= reads_of(item);
  for (const Expression& owner : expression.owner) reads |= reads_of(owner);
  return reads;
}

void check_words(Builder& builder, const Expression& expression, ConditionUse use,
                 const Scope& scope) {
  for (const Expression& item : expression.items) check_words(builder, item, use, scope);
  if (expression.kind != Expression::Kind::kWord) return;
  const WordInfo& word = vocabulary()[static_cast<std::size_t>(expression.word)];
  if (word.role == WordInfo::Role::kInstant) {
    builder.mistake(scope, fmt::format("'{}' is an action, and a condition may only ask; move it "
                                       "to a template",
                                       word.name));
  } else if (use == ConditionUse::kWatched && own_reads(expression) == kReadsNpc) {
    builder.mistake(
        scope, fmt::format("this condition is tested again only when a value changes, so it cannot "
                           "use '{}'; have a template or 'start' set an attribute, and test that",
                           word.name));
  }
}

void list_what_is_read(const Expression& expression, Condition& condition) {
  const int reads = reads_of(expression);
  if ((reads & kReadsNpc) == 0) {
    if (reads != 0) condition.town_parts.push_back({expression, (reads & kReadsClock) != 0});
    return;
  }
  if (own_reads(expression) == kReadsNpc) {
    condition.attributes.push_back(expression.slot);
  } else if (own_reads(expression) == kReadsClock) {
    // As in between($opens, $closes).
    condition.town_parts.push_back(
        {{.kind = Expression::Kind::kWord, .type = {Type::Base::kDouble}, .word = Word::kHour},
         true});
  } else if (own_reads(expression) == kReadsTown) {
    // As in $town.prices[$rank]: the whole list is watched.
    condition.town_parts.push_back({expression});
    condition.town_parts.back().expression.items.clear();
  }
  for (const Expression& item : expression.items) list_what_is_read(item, condition);
}

}  // namespace

Condition compile_condition(Builder& builder, const Operand& operand, ConditionUse use,
                            const Scope& scope) {
  Condition condition{to_text(operand),
                      builder.value_of_type(operand, {Type::Base::kBool}, "a condition", scope)};
  condition.text_hash = purpose(condition.text);
  condition.reads_npc = (reads_of(condition.expression) & kReadsNpc) != 0;
  check_words(builder, condition.expression, use, scope);
  if (use == ConditionUse::kWatched) list_what_is_read(condition.expression, condition);
  return condition;
}

}  // namespace townsfolk::behaviour
