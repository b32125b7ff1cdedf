#pragma once

#include <cstdint>
#include <string_view>

#include "server/app/outline.h"
#include "server/sim/inspect/explanation.h"
#include "server/stream/stream.h"

namespace townsfolk::v1 {
class Calendar;
class Explanation;
class Outline;
}  // namespace townsfolk::v1

// The larger answers to requests. Each fits in one message.
namespace townsfolk::app {

void write_outline_page(const Outline& outline, std::uint32_t first_point, v1::Outline& page);
void write_explanation(const sim::Explanation& npc, v1::Explanation& message);
// For an explanation that has been added to.
void shorten_to_fit(v1::Explanation& message);
void write_moment(schedule::Moment moment, v1::Calendar& message);

// Of a bounded length, and UTF-8 even if it holds a path that is not.
std::string wire_text(std::string_view text);

}  // namespace townsfolk::app
