#include <array>
#include <cmath>

#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {
namespace {

constexpr double kSecondsPerHour = 3600;
constexpr double kHoursPerDay = 24;

MoveTarget goal_named(Symbol text) {
  switch (text) {
    case kSpotText:
      return MoveTarget::kSpot;
    case kPostText:
      return MoveTarget::kPost;
    case kWaypointText:
      return MoveTarget::kWaypoint;
    case kHomeText:
      return MoveTarget::kHome;
    default:
      return MoveTarget::kNamedPlace;
  }
}

bool is_between(double now, double from, double to) {
  return from <= to ? now >= from && now < to : now >= from || now < to;
}

}  // namespace

double Machine::number_argument(const Expression& call, std::size_t index) {
  const Expression& argument = call.items[index];
  // The compiler has checked a constant's range.
  if (argument.kind == Expression::Kind::kConstant) return argument.constant.number();
  const Parameter& parameter = vocabulary()[static_cast<std::size_t>(call.word)].parameters[index];
  return std::clamp(evaluate(argument).number(), parameter.least, parameter.most);
}

Value Machine::call_word(const Expression& call) {
  const auto text = [&] { return evaluate(call.items[0]).text(); };
  const auto number = [&](std::size_t index) { return number_argument(call, index); };
  switch (call.word) {
    case Word::kFace:
      return Value::of_bool(face(evaluate(call.items[0])));
    case Word::kPlay:
      host_->play(text());
      return {};
    case Word::kSay:
      host_->say(text());
      return {};
    case Word::kLog:
      host_->log(evaluate(call.items[0]));
      return {};
    case Word::kReleaseSlot:
      host_->release_slot();
      return {};
    case Word::kEmit: {
      const Symbol event = text();
      const auto radius_m = static_cast<float>(number(1));
      host_->emit(event, radius_m, number(2));
      return {};
    }
    case Word::kChance: {
      const double probability = number(0);
      return Value::of_bool(random().unit() < probability);
    }
    case Word::kRandom: {
      const double low = number(0);
      const double high = number(1);
      return Value::of_real(low + (high - low) * random().unit());
    }
    case Word::kPlayersNear:
    case Word::kNpcsNear: {
      const Company company = call.word == Word::kNpcsNear ? Company::kNpcs : Company::kPlayers;
      return Value::of_integer(host_->count_near(company, static_cast<float>(number(0))));
    }
    default:
      if (call.word >= Word::kFirstModuleWord) return call_module_word(call);
      return call.word >= Word::kListAdd ? call_list_word(call) : call_time_word(call);
  }
}

Value Machine::call_module_word(const Expression& call) {
  const WordInfo& word = vocabulary()[static_cast<std::size_t>(call.word)];
  std::array<Value, kArgumentsMax> arguments;
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    const Parameter::Kind kind = word.parameters[i].kind;
    const bool is_number = kind == Parameter::Kind::kNumber || kind == Parameter::Kind::kDuration ||
                           kind == Parameter::Kind::kTime;
    arguments[i] = is_number ? Value::of_real(number_argument(call, i)) : evaluate(call.items[i]);
  }
  return faulted() ? Value{} : host_->use(word, std::span(arguments).first(call.items.size()));
}

Value Machine::call_time_word(const Expression& call) {
  const DayTimes day = host_->day_times();
  const double hour = day.now_s / kSecondsPerHour;
  switch (call.word) {
    case Word::kHour:
      return Value::of_real(hour);
    case Word::kDaytime:
      return Value::of_bool(is_between(day.now_s, day.sunrise_s, day.sunset_s));
    case Word::kBetween: {
      const double from = number_argument(call, 0);
      return Value::of_bool(is_between(hour, from, number_argument(call, 1)));
    }
    default: {
      const double sun_s = call.word == Word::kSunrise ? day.sunrise_s : day.sunset_s;
      const double shifted = sun_s / kSecondsPerHour + number_argument(call, 0);
      return Value::of_real(shifted - kHoursPerDay * std::floor(shifted / kHoursPerDay));
    }
  }
}

Value Machine::call_list_word(const Expression& call) {
  const Value list = evaluate(call.items[0]);
  if (call.word == Word::kListLength) return Value::of_integer(list.count);
  std::vector<Value> items;
  if (call.word != Word::kListClear) {
    items.assign(list.items().begin(), list.items().end());
    Value item = convert(evaluate(call.items[1]), call.items[0].type.base);
    item.field = kNoText;
    const auto found = std::ranges::find_if(
        items, [&](const Value& each) { return compare(each, Operator::kEqual, item); });
    if (call.word == Word::kListContains) return Value::of_bool(found != items.end());
    if (call.word == Word::kListAdd) {
      items.push_back(item);
    } else if (found != items.end()) {
      items.erase(found);
    }
  }
  if (!faulted()) assign(call.items[0], Value::of_items(Value::Kind::kList, items));
  return {};
}

bool Machine::face(const Value& toward) {
  constexpr double kFullTurn = 360;
  if (toward.is_number()) {
    return host_->face(Facing::kDegrees, static_cast<float>(std::fmod(toward.number(), kFullTurn)));
  }
  switch (toward.text()) {
    case kPlaceText:
      return host_->face(Facing::kPlace, 0);
    case kPlayerText:
      return host_->face(Facing::kPlayer, 0);
    case kRandomText:
      return host_->face(Facing::kRandom, 0);
    default:
      return host_->face_person(toward.text());
  }
}

// The scratch byte says whether the walk has been started.
Result Machine::update_go(const Detail& step) {
  Status status = Status::kFailure;
  if (load<std::uint8_t>(scratch(step)) != 0) {
    status = host_->walk_status();
  } else if (step.operand.word != Word::kGo) {
    const Value begun = call_module_word(step.operand);
    if (faulted()) return kUnwinding;
    store<std::uint8_t>(scratch(step), 1);
    status = to_status(begun);
  } else {
    const Symbol to = evaluate(step.operand.items[0]).text();
    const auto pace = static_cast<float>(number_argument(step.operand, 1));
    if (faulted()) return kUnwinding;
    store<std::uint8_t>(scratch(step), 1);
    const bool goes_to_bed =
        to == kPostText && instance_->tree != code_->sleep && code_->nodes[node_].is_of_sleep;
    status = host_->go(goes_to_bed ? MoveTarget::kBed : goal_named(to), to, pace);
  }
  return status == Status::kRunning ? await(kArrival) : polled(status);
}

double Machine::wait_length(const Expression& call) {
  const double least = number_argument(call, 0);
  const double most = call.word == Word::kWait ? number_argument(call, 1) : 0;
  if (most <= least) return least;
  return most - (most - least) * random().unit();
}

}  // namespace townsfolk::behaviour
