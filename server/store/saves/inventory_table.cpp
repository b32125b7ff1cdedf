#include "server/store/saves/inventory_table.h"

#include <utility>

#include "base/state_stream.h"
#include "server/store/files/database.h"
#include "server/world/rules/world.h"

namespace townsfolk::store {
namespace {

void serialize_identity(world::EntryIdentity& entry, std::size_t id_count, StateStream& stream) {
  stream.fields(entry.key, entry.name, entry.role, entry.count, entry.text, entry.values);
  entry.ids.resize(stream.item_count(entry.ids.size()));
  for (world::IdRange& ids : entry.ids) {
    stream.fields(ids.first, ids.count);
    stream.require(std::uint64_t{ids.first} + ids.count <= id_count, "an entry's last id");
  }
}

void serialize_inventory(world::Inventory& inventory, StateStream& stream) {
  stream.fields(inventory.place_names, inventory.homes, inventory.minds, inventory.spawn_room,
                inventory.attributes, inventory.species_caps);
  for (const world::PlaceId home : inventory.homes) {
    stream.require(home == world::kNoPlace || home < inventory.place_names.size(), "a home");
  }
  inventory.entries.resize(inventory.minds.size());
  for (world::EntryIdentity& entry : inventory.entries) {
    serialize_identity(entry, inventory.homes.size(), stream);
  }
}

}  // namespace

void add_inventory(const std::filesystem::path& save, const InventoryRow& row) {
  StateStream out;
  world::Inventory inventory = *row.inventory;
  (void)out.value(std::pair(row.town_id, row.tick));
  serialize_inventory(inventory, out);
  const Bytes packed = pack(out.bytes());
  const Database database(save, Database::Mode::kCreate);
  database.execute(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
      "CREATE TABLE inventory (format INTEGER, checksum INTEGER, bytes BLOB)");
  Database::Statement(database, "INSERT INTO inventory VALUES (?, ?, ?)")
      .run(std::int64_t{kFormat}, static_cast<std::int64_t>(hash_bytes(packed)), packed);
}

std::optional<InventoryRow> read_inventory(const std::filesystem::path& save) {
  const Database database(save, Database::Mode::kRead);
  if (!Database::Statement(database, "SELECT 1 FROM sqlite_schema WHERE name = 'inventory'")
           .next_row()) {
    return std::nullopt;
  }
  Database::Statement query(database, "SELECT format, checksum, bytes FROM inventory");
  if (!query.next_row()) throw DamagedState("its inventory is empty");
  require_known_format(save.string(), query.integer(0));
  const ByteView packed = view_of(query.text(2));
  if (static_cast<std::int64_t>(hash_bytes(packed)) != query.integer(1)) {
    throw DamagedState("its inventory fails its checksum");
  }
  Bytes bytes;
  unpack(packed, bytes);
  StateStream in(bytes);
  InventoryRow row;
  in.fields(row.town_id, row.tick);
  auto inventory = std::make_shared<world::Inventory>();
  serialize_inventory(*inventory, in);
  row.inventory = std::move(inventory);
  return row;
}

}  // namespace townsfolk::store
