// All that a server keeps on disk. Each format is fuzzed behind its checksum too.
#include <functional>
#include <optional>

#include "server/sim/snapshot/save_file.h"
#include "server/store/journal/journal_replayer.h"
#include "server/store/journal/log_file.h"
#include "server/store/saves/save_file.h"
#include "tests/fuzz/targets/parts.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::fuzz {
namespace {

using store::view_of;

std::string text_of(store::ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string state_of(const sim::Simulation& town) {
  std::string state;
  town.save([&](store::ByteView piece) { state += text_of(piece); });
  return state;
}

// Enough to leave something in most parts of the state.
std::vector<proto::Command> meddling() {
  std::vector<proto::Command> commands = {proto::PlaceAvatar{1, {20, 0, 19}, {}, {1, 0}, 30}};
  const auto order = [&commands]() -> v1::Order& {
    const auto message = std::make_shared<v1::Order>();
    proto::Order command;
    command.message = message;
    commands.emplace_back(std::move(command));
    return *message;
  };
  order().mutable_spawn_npc()->set_like("idler");
  order().mutable_hold_npc()->set_npc_id(1);
  v1::SetPlaceEvent& show = *order().mutable_set_place_event();
  show.set_place("stage");
  show.set_open(true);
  v1::BlockGround& block = *order().mutable_block_ground();
  block.set_name("cart");
  block.mutable_centre()->set_x(15);
  block.mutable_centre()->set_z(3);
  block.set_length_m(2);
  block.set_width_m(4);
  return commands;
}

bool run_saves(std::string_view bytes) {
  store::Bytes state(view_of(bytes).begin(), view_of(bytes).end());
  sim::reseal_save(state);
  std::optional<sim::Simulation> town;
  try {
    town.emplace(world_of_every_faculty(), sim::Options{.threads = 1}, state);
  } catch (const DamagedState&) {
    return false;
  }
  for (int tick = 0; tick < 4; ++tick) town->tick();
  town->visit_records([](const sim::NpcRecord& /*npc*/) {});
  question(*town);
  return true;
}

std::vector<std::string> save_seeds() {
  sim::Simulation town(world_of_every_faculty(), {.threads = 1});
  std::vector<std::string> seeds = {state_of(town)};
  town.tick(meddling());
  for (const int ticks : {5, 200}) {
    for (int tick = 0; tick < ticks; ++tick) town.tick();
    seeds.push_back(state_of(town));
  }
  return seeds;
}

store::Rules rules_of_every_faculty() { return {world_of_every_faculty()->sources, 50'000}; }

// As a journal's, unless the first is a recording's Start.
void play_entries(const std::function<std::optional<store::Entry>()>& next) {
  constexpr int kEntriesMax = 16;
  std::optional<store::Entry> entry = next();
  if (!entry) throw DamagedState("it is empty");
  const auto* given = std::get_if<store::Start>(&*entry);
  const store::Start start = given != nullptr ? *given : store::Start{rules_of_every_faculty()};
  store::JournalReplayer player(start.rules, start.state, {.threads = 1});
  for (int count = 0; entry && count < kEntriesMax; ++count, entry = next()) player.play(*entry);
  question(player.town());
}

constexpr std::string_view kPapersMark = "papers:";

// A whole file, or else what one holds once it is checked and unpacked.
void read_stored(std::string_view bytes) {
  if (bytes.starts_with("SQLite")) {
    store::read_save(scratch().write("town.sqlite", bytes));
  } else if (bytes.starts_with(kPapersMark)) {
    store::SaveMetadata metadata;
    StateStream(view_of(bytes.substr(kPapersMark.size()))).fields(metadata);
  } else if (bytes.starts_with("townsfolk")) {
    store::LogReader log(scratch().write("journal", bytes), store::kJournalSignature);
    play_entries([&log] { return log.next(); });
  } else {
    std::deque<store::Entry> entries;
    store::read_stored(view_of(bytes), store::kFormat, entries);
    play_entries([&entries, next = entries.begin()]() mutable {
      return next == entries.end() ? std::nullopt : std::optional(*next++);
    });
  }
}

bool run_journals(std::string_view bytes) {
  try {
    read_stored(bytes);
    return true;
  } catch (const DamagedState&) {
    return false;
  } catch (const store::StoreError&) {
    return false;
  }
}

std::string bytes_of_entries(const std::vector<store::Entry>& entries) {
  StateStream out;
  for (const store::Entry& entry : entries) store::write_entry(entry, out);
  return text_of(out.bytes());
}

std::vector<std::string> journal_seeds() {
  const store::Rules rules = rules_of_every_faculty();
  const sim::Simulation town(world_of_every_faculty(), {.threads = 1});
  const store::Answered answered{{5, proto::Role::kDirector, 0, "d"}, {1, 2, "done"}};
  const std::string journal = bytes_of_entries(
      {store::Segment{1, 0, true}, store::Tick{meddling()}, store::Check{1, 2, 3}, answered,
       store::Pace{true, 2}, store::ApplyCommands{{proto::RemoveAvatar{1}}},
       store::Tick{{proto::SetClock{{2, 40'000}}, proto::SetDetail{}}}});
  std::vector<std::string> seeds = {
      journal, bytes_of_entries({store::Start{rules}, store::Tick{}, store::Reload{rules},
                                 store::Tick{}, store::End{}})};

  const test::ScratchFolder folder;
  store::LogWriter(folder.path() / "log", store::kJournalSignature).write_frame(view_of(journal));
  store::SaveMetadata metadata{.rules = rules};
  metadata.receipts.add(answered);
  store::write_save(folder.path() / "save", {town, metadata});
  for (std::string& file : read_folder(folder.path())) seeds.push_back(std::move(file));

  StateStream out;
  out.fields(metadata);
  seeds.push_back(std::string(kPapersMark) + text_of(out.bytes()));
  return seeds;
}

}  // namespace

Target saves_target() { return {"saves", false, run_saves, save_seeds}; }
Target journals_target() { return {"journals", false, run_journals, journal_seeds}; }

}  // namespace townsfolk::fuzz
