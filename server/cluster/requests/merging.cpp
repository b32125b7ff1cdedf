#include "server/cluster/requests/merging.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "proto/ids.h"
#include "server/sim/modules/director/page_limits.h"

namespace townsfolk::cluster {
namespace {

// Protobuf reads the joined results as one message, in which each repeated field is joined.
v1::Answer merge_results(const std::vector<v1::Answer>& answers) {
  v1::Answer merged;
  for (const v1::Answer& answer : answers) {
    if (answer.has_refusal()) return answer;
    *merged.mutable_done()->mutable_module_result() += answer.done().module_result();
  }
  return merged;
}

// The merged page is complete only up to the lowest id at which some district's page stopped.
v1::Answer merge_pages(const v1::FindNpcs& order, const std::vector<v1::Answer>& answers) {
  std::map<proto::NpcId, const v1::Whereabouts*> found;
  proto::NpcId next_id = proto::kNoNpc;
  for (const v1::Answer& answer : answers) {
    if (answer.has_refusal()) return answer;
    if (answer.done().has_next_npc_id()) next_id = std::min(next_id, answer.done().next_npc_id());
    for (const v1::Whereabouts& npc : answer.done().npcs()) found.emplace(npc.npc_id(), &npc);
  }
  v1::Answer merged;
  v1::Done& page = *merged.mutable_done();
  std::size_t bytes = 0;
  for (const auto& [id, npc] : found) {
    const bool full = std::cmp_equal(page.npcs_size(), sim::npcs_per_page(order.limit())) ||
                      bytes >= sim::kPageBytesMax;
    if (full) next_id = std::min(next_id, id);
    if (id >= next_id) break;
    *page.add_npcs() = *npc;
    bytes += npc->ByteSizeLong();
  }
  if (next_id != proto::kNoNpc) page.set_next_npc_id(next_id);
  return merged;
}

v1::Answer merge_densities(std::vector<v1::Answer>& answers) {
  auto& sums = *answers.back().mutable_density()->mutable_counts();
  for (const v1::Answer& other : std::span(answers).first(answers.size() - 1)) {
    const auto& counts = other.density().counts();
    for (int cell = 0; cell < std::min(sums.size(), counts.size()); ++cell)
      sums[cell] += counts[cell];
  }
  return std::move(answers.back());
}

}  // namespace

v1::Answer merge_answers(const v1::Request& request, std::vector<v1::Answer> answers) {
  if (request.order().has_find_npcs()) return merge_pages(request.order().find_npcs(), answers);
  if (request.has_order()) return merge_results(answers);
  if (request.has_density()) return merge_densities(answers);
  const auto found = std::ranges::find(answers, false, &v1::Answer::has_refusal);
  return std::move(found == answers.end() ? answers.front() : *found);
}

}  // namespace townsfolk::cluster
