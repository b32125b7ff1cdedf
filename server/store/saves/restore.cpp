#include "server/store/saves/restore.h"

#include <fmt/core.h>

#include <utility>

#include "server/store/journal/journal_replayer.h"
#include "server/store/journal/log_file.h"
#include "server/world/file/sources.h"

namespace townsfolk::store {
namespace {

bool is_there(const std::filesystem::path& file) {
  std::error_code ignored;
  return symlink_status(file, ignored).type() != std::filesystem::file_type::not_found;
}

[[noreturn]] void refuse_save(const StateFolder& folder, std::string_view fault) {
  const std::string remedy =
      is_there(folder.previous_save())
          ? fmt::format("to go on from the save before and the journal since, copy {} to its place",
                        folder.previous_save().string())
          : "put a backup in its place, or start a new town in an empty folder";
  throw StoreError(
      fmt::format("{} {}. Nothing was changed; {}", folder.save().string(), fault, remedy));
}

Rules relocated(Rules rules, const RestoreOptions& options) {
  if (!options.relocate) return rules;
  auto sources = std::make_shared<world::Sources>(*rules.sources);
  options.relocate(*sources);
  return {std::move(sources), rules.full_detail_npcs_max};
}

// Returns nothing if the server was killed before it wrote the file's first entry.
std::optional<Segment> read_head(LogReader& log, std::uint64_t first) {
  const std::optional<Entry> entry = log.next();
  if (!entry) return std::nullopt;
  const auto* head = std::get_if<Segment>(&*entry);
  if (head == nullptr || head->first != first) throw DamagedState("it is not what its name says");
  return *head;
}

// Returns false if the file follows another save than this one.
bool play_segment(const std::filesystem::path& file, std::uint64_t first,
                  const RestoreOptions& options, JournalReplayer& replayer, Restored& restored) {
  SaveMetadata& metadata = restored.metadata;
  LogReader log(file, kJournalSignature);
  const std::optional<Segment> head = read_head(log, first);
  if (!head) return first <= metadata.entry_count;
  if (head->town_id != metadata.town_id) throw DamagedState("it is another town's");
  if (first > metadata.entry_count) {
    if (!head->continues) return false;
    throw DamagedState("what came between the save and it is missing");
  }
  std::uint64_t number = first;
  for (std::optional<Entry> entry; (entry = log.next());) {
    if (number++ < metadata.entry_count) continue;
    ++metadata.entry_count;
    if (const auto* pace = std::get_if<Pace>(&*entry)) metadata.pace = *pace;
    if (const auto* answered = std::get_if<Answered>(&*entry)) metadata.receipts.add(*answered);
    if (auto* reload = std::get_if<Reload>(&*entry)) {
      reload->rules = relocated(reload->rules, options);
    }
    // Anchors are renewed at other ticks after a restore, so the anchors' half of the digest is
    // left out.
    if (auto* check = std::get_if<Check>(&*entry); check != nullptr && check->changes_digest) {
      *check->changes_digest &= UINT32_MAX;
    }
    replayer.play(*std::move(entry));
  }
  restored.journal_continues =
      number == metadata.entry_count && (number > first || head->continues);
  return true;
}

void play_journal(const StateFolder& folder, const RestoreOptions& options,
                  JournalReplayer& replayer, Restored& restored) {
  const std::vector<std::uint64_t> firsts = folder.segments();
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    if (index + 1 < firsts.size() && firsts[index + 1] <= restored.saved_entry_count) continue;
    const std::filesystem::path file = folder.segment(firsts[index]);
    try {
      if (!restored.strays.empty() ||
          !play_segment(file, firsts[index], options, replayer, restored)) {
        restored.strays.push_back(file);
      }
    } catch (const DamagedState& damage) {
      throw StoreError(fmt::format(
          "{} is damaged, or does not belong with {}: {}. Nothing was changed; to go on without "
          "the commands from there on, move it and every later journal out of the folder",
          file.string(), folder.save().string(), damage.what()));
    }
  }
}

// A server that is killed before its first save is complete leaves only one journal file, which
// follows no save.
Restored without_save(const StateFolder& folder) {
  if (is_there(folder.previous_save())) refuse_save(folder, "is missing");
  Restored nothing;
  for (const std::uint64_t first : folder.segments()) {
    nothing.strays.push_back(folder.segment(first));
  }
  if (nothing.strays.size() > 1) refuse_save(folder, "is missing, though its journal is there");
  return nothing;
}

}  // namespace

Restored restore(const StateFolder& folder, const RestoreOptions& options) {
  if (!is_there(folder.save())) return without_save(folder);
  Restored restored;
  std::optional<JournalReplayer> replayer;
  try {
    Save save = read_save(folder.save());
    restored.metadata = std::move(save.metadata);
    replayer.emplace(relocated(restored.metadata.rules, options), save.state, options.simulation,
                     options.progress);
  } catch (const DamagedState& damage) {
    refuse_save(folder, fmt::format("is damaged: {}", damage.what()));
  }
  restored.saved_tick = replayer->town().current_tick();
  restored.saved_entry_count = restored.metadata.entry_count;

  play_journal(folder, options, *replayer, restored);

  restored.diverged_at = replayer->diverged_at();
  restored.metadata.rules = replayer->rules();
  restored.world = replayer->world();
  restored.town = std::move(*replayer).take_town();
  return restored;
}

}  // namespace townsfolk::store
