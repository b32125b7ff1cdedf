#include "cognition/behaviour/tree_transfer.h"

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "cognition/behaviour/fingerprint.h"

namespace townsfolk::behaviour {

TreeTransfer::TreeTransfer(const Program& from, std::span<const std::string> from_names,
                           const Program& to, std::span<const std::string> to_names)
    : from_(from), to_(to), texts_(from, to), successors_(from_names.size()) {
  const bool all_same = fingerprint(from) == fingerprint(to);
  for (std::size_t old = 0; old < from_names.size(); ++old) {
    const auto name = std::ranges::find(to_names, from_names[old]);
    if (name == to_names.end()) continue;
    const auto now = static_cast<TreeId>(name - to_names.begin());
    // Any other tree may be running in a spare frame.
    if (from.code().trees[old].uses_spare_frames && !all_same) continue;
    if (fingerprint(from, old) == fingerprint(to, now)) successors_[old] = now;
  }
}

bool TreeTransfer::is_same(const Invocation& old, const Invocation& now) const {
  if (successors_[old.tree] != now.tree || old.frame.size() != now.frame.size()) return false;
  std::vector<std::byte> frame = old.frame;
  return frame.empty() ||
         (texts_.translate_frame(to_.code().trees[now.tree], frame.data()) && frame == now.frame);
}

std::optional<std::vector<std::byte>> TreeTransfer::translate(TreeId old,
                                                              const std::byte* state) const {
  std::vector<std::byte> bytes(state, state + from_.state_bytes(old));
  if (!texts_.translate_frame(to_.code().trees[*successors_[old]], bytes.data())) return {};
  return bytes;
}

}  // namespace townsfolk::behaviour
