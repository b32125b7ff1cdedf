#include "server/host/answers/answers.h"

#include <algorithm>

#include "base/text.h"
#include "server/stream/replies.h"
#include "server/stream/text.h"

namespace townsfolk::host {
namespace {

// A point takes at most 8 bytes.
constexpr std::size_t kOutlinePointsPerPage = 6'000;
constexpr std::size_t kExplanationBytesMax = proto::kServerMessageBytesMax - 100;

void write_row(const sim::Explanation::Row& row, v1::Explanation::Row& message) {
  message.set_from_s(row.from_s);
  message.set_until_s(row.until_s);
  message.set_arrive_by(row.arrive_by);
  message.set_go(wire_text(row.go));
  message.set_activity(wire_text(row.activity));
  message.set_interruptible(row.interruptible);
  message.set_current(row.current);
  message.set_when(wire_text(row.when));
  message.set_skipped(row.skipped);
}

}  // namespace

std::string wire_text(std::string_view text) {
  std::string clipped(stream::clip(text));
  if (!base::is_utf8(clipped)) {
    std::ranges::replace_if(clipped, [](unsigned char byte) { return byte >= 0x80; }, '?');
  }
  return clipped;
}

v1::Answer done_answer() {
  v1::Answer answer;
  answer.mutable_done();
  return answer;
}

v1::Answer refusal_of(v1::RefusalReason reason, std::string_view detail) {
  v1::Answer answer;
  answer.mutable_refusal()->set_reason(reason);
  answer.mutable_refusal()->set_detail(wire_text(detail));
  return answer;
}

v1::Answer answer_of(const proto::Outcome& outcome) {
  if (outcome.refusal != proto::Outcome::Refusal::kNone) {
    return refusal_of(static_cast<v1::RefusalReason>(stream::reason_of(outcome.refusal)),
                      outcome.detail);
  }
  v1::Answer answer = done_answer();
  if (outcome.done) *answer.mutable_done() = *outcome.done;
  return answer;
}

v1::Answer outline_page(const Outline& outline, std::uint32_t first_point) {
  v1::Answer answer;
  v1::Outline& page = *answer.mutable_outline();
  page.set_point_count(outline.points_cm.size());
  const std::size_t end = std::min(outline.points_cm.size(), first_point + kOutlinePointsPerPage);
  for (std::size_t point = first_point; point < end; ++point) {
    page.add_x_cm(outline.points_cm[point].x);
    page.add_z_cm(outline.points_cm[point].y);
    if (outline.ends_loop[point]) page.add_last_rows(point - first_point);
  }
  return answer;
}

void write_moment(schedule::Moment moment, v1::Calendar& message) {
  message.set_day(moment.day());
  message.set_second(moment.time_ms() / 1000.0);
}

// Only thousands of rows or route points exceed the limit. The rows near the current one are kept.
void shorten_to_fit(v1::Explanation& message) {
  const auto cut_end = [](auto& list, int keep) {
    if (list.size() > keep) list.DeleteSubrange(keep, list.size() - keep);
  };
  for (int keep = 1024; message.ByteSizeLong() > kExplanationBytesMax; keep /= 2) {
    auto& rows = *message.mutable_today();
    const auto current =
        std::find_if(rows.begin(), rows.end(), [](const auto& row) { return row.current(); });
    rows.DeleteSubrange(0, std::max(static_cast<int>(current - rows.begin()) - keep / 2, 0));
    cut_end(rows, keep);
    cut_end(*message.mutable_route(), keep);
    cut_end(*message.mutable_running_path(), keep);
    cut_end(*message.mutable_decisions(), keep);
    if (keep > 0) continue;
    message.clear_mind();
    message.clear_goal();
    message.clear_creature();
    return;
  }
}

void write_explanation(const sim::Explanation& npc, v1::Explanation& message) {
  message.set_npc_id(npc.npc);
  message.set_name(wire_text(npc.name));
  message.set_role(wire_text(npc.role));
  message.set_home(wire_text(npc.home));
  for (const auto& [name, place] : npc.own_places) {
    v1::Explanation::OwnPlace& written = *message.add_own_places();
    written.set_name(wire_text(name));
    written.set_place(wire_text(place));
  }
  message.set_status(wire_text(npc.status));
  message.set_indoors(npc.indoors);
  stream::write_point(npc.position, *message.mutable_position());
  write_moment(npc.now, *message.mutable_now());
  message.set_schedule(wire_text(npc.schedule));
  for (const sim::Explanation::Row& row : npc.today) write_row(row, *message.add_today());
  for (const glm::vec3 point : npc.route) stream::write_point(point, *message.add_route());
  for (const sim::Explanation::TreeNode& node : npc.running_path) {
    v1::Explanation::TreeNode& written = *message.add_running_path();
    written.set_node_id(node.id);
    written.set_depth(node.depth);
    written.set_label(wire_text(node.label));
  }
  for (const sim::Explanation::Decision& decision : npc.decisions) {
    v1::Explanation::Decision& written = *message.add_decisions();
    write_moment(decision.at, *written.mutable_at());
    written.set_text(wire_text(decision.text));
  }
  shorten_to_fit(message);
}

}  // namespace townsfolk::host
