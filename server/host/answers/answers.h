#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/changes.h"
#include "server/host/answers/outline.h"
#include "server/sim/inspect/explanation.h"
#include "townsfolk/v1/request.pb.h"

// Builds the answers to requests. Each answer fits in one message.
namespace townsfolk::host {

v1::Answer done_answer();
v1::Answer refusal_of(v1::RefusalReason reason, std::string_view detail);
v1::Answer answer_of(const proto::Outcome& outcome);
v1::Answer outline_page(const Outline& outline, std::uint32_t first_point);

void write_explanation(const sim::Explanation& npc, v1::Explanation& message);
// Call it again after adding to an explanation that write_explanation() wrote.
void shorten_to_fit(v1::Explanation& message);
void write_moment(schedule::Moment moment, v1::Calendar& message);

// Limits the length of a text, and makes it valid UTF-8. A path in it may have other bytes.
std::string wire_text(std::string_view text);

}  // namespace townsfolk::host
