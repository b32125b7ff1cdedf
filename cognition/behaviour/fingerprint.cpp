#include "cognition/behaviour/fingerprint.h"

#include <ranges>

#include "base/random.h"
#include "cognition/behaviour/code.h"

namespace townsfolk::behaviour {
namespace {

class CodeHash {
 public:
  explicit CodeHash(const Code& code) : code_(code) {}

  std::uint64_t value() const { return hash_; }
  template <typename... Parts>
  void add(const Parts&... parts) {
    (fold(parts), ...);
  }

 private:
  template <typename Part>
  void fold(const Part& part) {
    if constexpr (std::ranges::range<Part>) {
      fold(std::size(part));
      for (const auto& item : part) fold(item);
    } else if constexpr (requires { part.second; }) {
      add(part.first, part.second);
    } else {
      hash_ = combine(hash_, static_cast<std::uint64_t>(part));
    }
  }

  const std::string& text(Symbol symbol) const { return code_.texts[symbol]; }

  void fold(const Type& type) { add(type.base, type.list); }
  void fold(const VariableLayout& slot) { add(slot.type, slot.cells, slot.offset); }
  void fold(const Address& address) { add(address.offset, address.space); }
  void fold(const Strand& strand) { add(strand.entry, strand.position); }
  void fold(const Edge& edge) { add(edge.when, edge.test, edge.target, edge.effects); }
  void fold(const Hooks::Before& before) { add(before.command, before.joins_with_or); }

  void fold(const Value& value) {
    add(value.kind, text(value.field), text(value.text()), value.items());
    if (!value.has_items() && value.kind != Value::Kind::kText) add(value.integer);
  }
  void fold(const Expression& each) {
    add(each.kind, each.type, each.constant, text(each.field), each.space, each.slot, each.word,
        each.items, each.owner);
    if (each.kind == Expression::Kind::kOperation) add(each.op);
  }
  void fold(const Command& command) {
    add(command.target, command.left, command.op, command.right, command.is_test);
  }
  void fold(const Hooks::Event& event) {
    add(text(event.name), event.tree, event.transfers, event.stops_propagation);
  }
  void fold(const NodeOptions& options) {
    add(options.result.has_value(), options.result.value_or(Status::kSuccess), options.every_tick,
        options.shuffled, options.in_ticks, options.outermost, options.is_final, options.restarts,
        options.fails_on_all, options.succeeds_on_one, options.aborts_siblings);
  }
  void fold(const Step& step) {
    add(step.op, step.arithmetic, step.accepts, step.unused_bits, step.next, step.target, step.left,
        step.right, text(step.text));
  }
  void fold(const Detail& step) {
    add(step.scratch, step.memory, step.options, step.keeps_going_on, step.children, step.custom,
        step.operand, step.arguments, step.commands, step.edges, step.links, step.first_state);
    add(step.hooks.on_enter, step.hooks.on_update, step.hooks.on_exit, step.hooks.events);
  }
  void fold(const Tree& tree) {
    add(tree.steps, tree.details, tree.strands, tree.root, tree.constants, tree.initial_frame,
        tree.variables, tree.uses_spare_frames);
  }

  const Code& code_;
  std::uint64_t hash_ = 0;
};

}  // namespace

std::uint64_t fingerprint(const Program& program, TreeId tree) {
  CodeHash hash(program.code());
  hash.add(program.code().trees[tree]);
  return hash.value();
}

std::uint64_t fingerprint(const Program& program) {
  const Code& code = program.code();
  CodeHash hash(code);
  hash.add(code.trees, code.spare_frame_bytes, code.attributes, code.texts, code.animations);
  return hash.value();
}

}  // namespace townsfolk::behaviour
