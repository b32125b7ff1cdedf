#include "cognition/learning/policy.h"

#include <algorithm>

namespace townsfolk::learning {

void Evaluator::set_goal(const Bounds& targets, const Outlook& outlook) {
  outlook_ = &outlook;
  targets_ = targets;
  forget();
}

void Evaluator::forget() {
  for (std::size_t part = 0; part < features_.parts(); ++part) cached_parts_[part].fill({});
  known_rows_ = 0;
}

void Evaluator::add_input(const Situation& situation) {
  SparseRows::Term* term = pass_.inputs[0].begin_row(features_.parts());
  for (std::size_t part = 0; part < features_.parts(); ++part) {
    const std::int32_t key = features_.key(part, situation);
    CachedPart& cached =
        cached_parts_[part][static_cast<std::uint32_t>(key) * 0x9e3779b1U >> (32 - kCacheBits)];
    if (cached.key != key) {
      cached = {key, static_cast<std::uint32_t>(known_rows_ + new_parts_.rows())};
      features_.describe_part(part, situation, targets_, *outlook_, new_parts_);
    }
    *term++ = {cached.row, 1};
  }
  pass_.inputs[0].end_row(term);
}

std::span<const float> Evaluator::future_scores(std::span<const Move> moves) {
  // More rows than this would not fit in the processor's cache, and most would not be used again.
  constexpr std::uint32_t kKnownRowsMax = 256;
  if (known_rows_ > kKnownRowsMax) forget();
  new_parts_.clear();
  future_scores_.assign(moves.size(), 0);
  pass_.inputs[0].clear();
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Situation next = moves[i].after;
    next.days_left = std::min(next.days_left, policy_.days);
    if (is_nightfall(rules_, next)) {
      if (next.days_left == 1) continue;
      future_scores_[i] = pass_night(rules_, targets_, next);
    }
    add_input(next);
  }
  const std::size_t width = Network::width_of(0);
  const std::size_t first_new = known_rows_ * width;
  known_rows_ += new_parts_.rows();
  if (part_rows_.size() < known_rows_ * width) part_rows_.resize(known_rows_ * width);
  multiply_rows(new_parts_, policy_.network.parameters.data(), nullptr, width,
                part_rows_.data() + first_new);
  policy_.network.run(pass_, part_rows_.data());

  auto output = pass_.outputs.begin();
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Situation& after = moves[i].after;
    if (!is_nightfall(rules_, after)) {
      future_scores_[i] = policy_.scale * *output++;
    } else if (std::min(after.days_left, policy_.days) > 1) {
      future_scores_[i] = kNightDiscount * (future_scores_[i] + policy_.scale * *output++);
    }
  }
  return future_scores_;
}

}  // namespace townsfolk::learning
