#include <ranges>

#include "cognition/behaviour/machine.h"

namespace townsfolk::behaviour {
namespace {

void collect_running(const Code& code, Frame main, Frame frame, StrandId strand,
                     std::vector<RunningStep>& found) {
  const auto id = load<StepId>(frame.bytes + frame.tree->strands[strand].position);
  if (id == 0) return;
  found.push_back({frame, id});
  const Detail& step = frame.tree->details[id];
  for (const StrandId child : step.children) collect_running(code, main, frame, child, found);
  if (frame.tree->steps[id].op == Op::kSpareTree) {
    const Frame callee = Spares(code, main).frame(load<std::uint8_t>(frame.bytes + step.scratch));
    collect_running(code, main, callee, callee.tree->root, found);
  }
}

Frame current_frame(const Code& code, Frame main) {
  if (!main.tree->uses_spare_frames) return main;
  const Spares spares(code, main);
  const SpareFrames head = spares.head();
  return head.handler_count == 0 ? main : spares.frame(head.handlers[head.handler_count - 1]);
}

}  // namespace

Frame Spares::frame(std::size_t index) const {
  return {&code_->trees[head().tree_plus_one[index] - 1],
          head_ + sizeof(SpareFrames) + index * code_->spare_frame_bytes};
}

std::optional<std::uint8_t> Spares::take(TreeId tree) {
  SpareFrames now = head();
  auto* unused = std::ranges::find(now.tree_plus_one, 0);
  if (unused == now.tree_plus_one.end()) return std::nullopt;
  *unused = tree + 1;
  set_head(now);
  const auto index = static_cast<std::uint8_t>(unused - now.tree_plus_one.begin());
  std::ranges::copy(code_->trees[tree].initial_frame, frame(index).bytes);
  return index;
}

void Spares::free(std::size_t index) {
  SpareFrames now = head();
  now.tree_plus_one[index] = 0;
  set_head(now);
}

std::vector<RunningStep> running_steps(const Code& code, Frame main) {
  std::vector<RunningStep> found;
  const Frame frame = current_frame(code, main);
  collect_running(code, main, frame, frame.tree->root, found);
  return found;
}

// When a handler finishes, the tree that it interrupted goes on in the same tick.
Result Machine::run_with_handlers() {
  for (;;) {
    switch_to(current_frame(*code_, main_frame()));
    const Result result = finish_tree(run(tree_->root));
    SpareFrames head = spares().head();
    if (result >= kStillRunning || head.handler_count <= (head.main_replaced ? 1 : 0)) {
      return result;
    }
    const std::uint8_t finished = head.handlers[--head.handler_count];
    spares().set_head(head);
    exit_spare(finished, kFailed);
  }
}

void Machine::abort_all() {
  if (main_frame().tree->uses_spare_frames) {
    const SpareFrames head = spares().head();
    for (std::size_t i = head.handler_count; i-- > 0;) exit_spare(head.handlers[i], kFailed);
  }
  exit_strand(main_frame().tree->root, kFailed);
  if (main_frame().tree->uses_spare_frames) spares().set_head({});
}

bool Machine::enter_spare_tree(const Detail& step) {
  const auto link = step.links.find(evaluate(step.operand).text());
  if (link == step.links.end()) {
    raise(Fault::kNoSuchTree);
    return false;
  }
  const std::optional<std::uint8_t> index = spares().take(link->second);
  if (!index) {
    raise(Fault::kTooDeep);
    return false;
  }
  store(scratch(step), *index);
  for (const Expression& argument : step.arguments) {
    set_parameter(spares().frame(*index), argument.field, evaluate(argument));
  }
  return true;
}

void Machine::set_parameter(Frame callee, Symbol name, const Value& value) {
  const auto found = callee.tree->parameters.find(name);
  if (found == callee.tree->parameters.end()) return;
  if (!write_slot(found->second, callee.bytes + found->second.offset, value)) {
    raise(Fault::kValueTooLarge);
  }
}

Result Machine::update_spare_tree(const Detail& step) {
  const auto index = load<std::uint8_t>(scratch(step));
  const Frame caller = frame();
  switch_to(spares().frame(index));
  const Result result = run_subtree(tree_->root);
  switch_to(caller);
  if (result < kStillRunning) {
    store(scratch(step), kNoSpare);
    exit_spare(index, kFailed);
  }
  return result;
}

void Machine::exit_spare(std::uint8_t index, Result result) {
  if (index == kNoSpare || spares().head().tree_plus_one[index] == 0) return;
  const Frame caller = frame();
  switch_to(spares().frame(index));
  exit_strand(tree_->root, result);
  switch_to(caller);
  spares().free(index);
}

bool Machine::hear(const Instance& instance, Symbol event, std::span<const Value> arguments) {
  begin(instance);
  const std::vector<RunningStep> running = running_steps(*code_, main_frame());
  std::vector<const Hooks::Event*> heard;
  bool received = false;
  bool propagates = true;
  for (const RunningStep& each : std::views::reverse(running)) {
    switch_to(each.frame);
    const Detail& step = tree_->details[each.id];
    if (tree_->steps[each.id].op == Op::kReceive &&
        evaluate(step.operand.items[0]).text() == event) {
      store<std::uint8_t>(scratch(step), 1);
      received = true;
    }
    for (const Hooks::Event& listener : step.hooks.events) {
      if (!propagates || listener.name != event) continue;
      heard.push_back(&listener);
      propagates = !listener.stops_propagation;
    }
  }
  for (const Hooks::Event* listener : heard) {
    if (listener != heard.front()) tick(instance);
    start_handler(*listener, arguments);
  }
  return received || !heard.empty();
}

// With every spare frame in use, the event goes unheard.
void Machine::start_handler(const Hooks::Event& event, std::span<const Value> arguments) {
  const std::optional<std::uint8_t> index = spares().take(event.tree);
  if (!index) return;
  const SpareFrames before = spares().head();
  const bool replaces_handler = event.transfers && before.handler_count > 0;
  switch_to(main_frame());
  if (replaces_handler) {
    exit_spare(before.handlers[before.handler_count - 1], kFailed);
  } else if (event.transfers) {
    exit_strand(tree_->root, kFailed);
  } else {
    suspend_walks();
  }
  SpareFrames head = spares().head();
  if (!replaces_handler) ++head.handler_count;
  head.handlers[head.handler_count - 1] = *index;
  head.main_replaced = head.main_replaced || (event.transfers && !replaces_handler);
  spares().set_head(head);
  for (std::size_t i = 0; i < std::min<std::size_t>(arguments.size(), kArgumentsMax); ++i) {
    set_parameter(spares().frame(*index), code_->positional_names[i], arguments[i]);
  }
}

// The handler may walk elsewhere, so an interrupted walk starts afresh when its tree resumes.
void Machine::suspend_walks() {
  for (const RunningStep& each : running_steps(*code_, main_frame())) {
    if (each.frame.tree->steps[each.id].op != Op::kGo) continue;
    store<std::uint8_t>(each.frame.bytes + each.frame.tree->details[each.id].scratch, 0);
    host_->stop();
  }
}

}  // namespace townsfolk::behaviour
