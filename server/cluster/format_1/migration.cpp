#include "server/cluster/format_1/migration.h"

#include "server/store/format_1/reader.h"

namespace townsfolk::cluster::format_1 {
namespace {

using store::format_1::Reader;

Reader reader_of(std::string_view bytes) { return Reader(std::as_bytes(std::span(bytes))); }

void read_parts(Reader& in, google::protobuf::RepeatedField<std::uint64_t>& parts) {
  for (auto left = in.count(); left > 0; --left) parts.Add(in.number<std::uint64_t>());
}

void read_stamp(Reader& in, pb::Stamp& stamp) {
  stamp.set_epoch(in.number<std::uint64_t>());
  stamp.set_serial(in.number<std::uint64_t>());
}

void read_town_clock(Reader& in, pb::TownClock& clock) {
  clock.set_set_at(in.number<std::int64_t>());
  clock.set_town_tick(in.number<std::int64_t>());
  clock.set_moment_ms(in.number<std::int64_t>());
  clock.set_paused(in.flag());
  clock.set_speed(in.number<std::uint32_t>());
}

void read_traveller(Reader& in, pb::Traveller& traveller) {
  traveller.set_id(in.number<std::uint32_t>());
  traveller.set_tick(in.number<std::int64_t>());
  traveller.set_entry(in.number<std::uint32_t>());
  traveller.set_name(in.text());
  traveller.set_build(in.number<std::uint64_t>());
  traveller.set_state(in.text());
  for (int axis = 0; axis < 3; ++axis) traveller.add_position(in.number<float>());
}

}  // namespace

void read(std::string_view bytes, pb::ClusterConfig& config) {
  Reader in = reader_of(bytes);
  config.set_id(in.number<std::uint64_t>());
  for (int axis = 0; axis < 2; ++axis) config.add_districts(in.number<std::int32_t>());
  config.set_sources_hash(in.number<std::uint64_t>());
  read_town_clock(in, *config.mutable_town_clock());
  config.set_generation(in.number<std::uint64_t>());
  read_parts(in, *config.mutable_world_parts());
  read_parts(in, *config.mutable_former_world_parts());
  config.set_world_summary_hash(in.number<std::uint64_t>());
  read_parts(in, *config.mutable_world_summary_parts());
}

void read(std::string_view bytes, pb::MemberCount& count) {
  count.set_last_number(reader_of(bytes).number<std::uint64_t>());
}

void read(std::string_view bytes, pb::StoredWorld& world) {
  world.set_store_format(1);
  world.set_rules(std::string(bytes));
}

void read(std::string_view bytes, pb::Stamped& stamped) {
  Reader in = reader_of(bytes);
  read_stamp(in, *stamped.mutable_stamp());
}

void read(std::string_view bytes, pb::Lease& lease) {
  Reader in = reader_of(bytes);
  read_stamp(in, *lease.mutable_stamp());
  pb::CheckpointMark& mark = *lease.mutable_checkpoint();
  read_parts(in, *mark.mutable_parts());
  mark.set_received_through(in.number<std::uint64_t>());
  mark.set_sent_through(in.number<std::uint64_t>());
  mark.set_generation(in.number<std::uint64_t>());
  read_town_clock(in, *lease.mutable_town_clock());
  lease.set_next_id(in.number<std::uint32_t>());
  lease.set_term_ms(in.number<std::int64_t>());
  lease.set_clock_us(in.number<std::int64_t>());
}

void read(std::string_view bytes, pb::LogEntry& entry) {
  Reader in = reader_of(bytes);
  read_stamp(in, *entry.mutable_stamp());
  entry.set_generation(in.number<std::uint64_t>());
  for (auto left = in.count(); left > 0; --left) read_traveller(in, *entry.add_travellers());
  for (auto left = in.count(); left > 0; --left) entry.add_orders(in.text());
  entry.set_from(in.number<std::uint32_t>());
  entry.set_to(in.number<std::uint32_t>());
  entry.set_town_tick(in.number<std::int64_t>());
}

void read(std::string_view bytes, pb::Checkpoint& checkpoint) {
  Reader in = reader_of(bytes);
  for (auto left = in.count(); left > 0; --left) {
    // A map's key, which repeats the traveller's id.
    in.number<std::uint32_t>();
    read_traveller(in, *checkpoint.add_waiting());
  }
  for (auto left = in.count(); left > 0; --left) checkpoint.add_packed_state(in.text());
}

}  // namespace townsfolk::cluster::format_1
