#include "server/cluster/persistence/checkpoint.h"

#include "server/cluster/transport/field_mapping.h"
#include "server/sim/district/border.h"
#include "server/store/files/bytes.h"
#include "server/store/files/worker.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::cluster {

struct Checkpoint {
  // Travellers who have arrived, and whom the simulation has not admitted yet.
  std::vector<sim::Traveller> waiting;
  // The simulation's save, in compressed pieces.
  std::vector<store::Bytes> packed_state;

  using Proto = pb::Checkpoint;
};

static void map_fields(Checkpoint& value, pb::Checkpoint& message, Mapping mapping) {
  TOWNSFOLK_MAP(waiting, packed_state);
}

namespace {

void replay_log_entry(LogEntry log_entry, std::uint64_t generation, sim::Simulation& district,
                      DistrictId own) {
  if (const proto::Tick behind = log_entry.town_tick - district.current_tick(); behind > 0) {
    district.skip((behind + sim::kSkipStepTicks - 1) / sim::kSkipStepTicks * sim::kSkipStepTicks);
  }
  if (log_entry.to != own) {
    for (const sim::Traveller& gone : log_entry.travellers) district.border().dismiss(gone.id);
    return;
  }
  std::vector<proto::Command> orders;
  apply_log_entry(std::move(log_entry), generation, district.border(), orders);
  if (!orders.empty()) district.apply(orders);
}

std::unique_ptr<sim::Simulation> open_checkpoint(std::string_view bytes, const WorldPointer& world,
                                                 const sim::Options& options) {
  if (bytes.empty()) return std::make_unique<sim::Simulation>(world, options);
  auto checkpoint = decode<Checkpoint>(bytes);
  auto district =
      std::make_unique<sim::Simulation>(world, options, store::unpack_all(checkpoint.packed_state));
  for (sim::Traveller& waiting : checkpoint.waiting) district->border().admit(std::move(waiting));
  return district;
}

std::unique_ptr<sim::Simulation> change_world(sim::Simulation& former, proto::Tick at,
                                              const WorldPointer& world,
                                              const sim::Options& options) {
  const proto::Tick behind = std::max<proto::Tick>(0, at - former.current_tick());
  former.skip(behind - behind % sim::kSkipStepTicks);
  while (former.current_tick() < at) former.tick();
  former.border().admit_waiting();
  auto district = std::make_unique<sim::Simulation>(world, options, former);
  for (const auto& [id, waiting] : former.border().waiting()) {
    sim::Traveller traveller = waiting;
    traveller.leave_state_behind();
    district->border().admit(std::move(traveller));
  }
  return district;
}

// Returns no bytes if it fails. It empties `write`, so that the capture ends with the work.
std::string finish_checkpoint(sim::SaveWriter&& write, Checkpoint checkpoint,
                              const std::function<void(const std::string&)>& complain) {
  store::lower_thread_priority();
  try {
    checkpoint.packed_state = store::pack_pieces(
        [&](const sim::SaveSink& sink) { std::exchange(write, nullptr)(sink, nullptr); });
    return encode(checkpoint);
  } catch (const std::exception& error) {
    complain(error.what());
    return {};
  }
}

}  // namespace

std::future<std::string> take_checkpoint(const sim::Simulation& district,
                                         std::function<void(const std::string&)> complain) {
  Checkpoint checkpoint;
  for (const auto& [id, waiting] : district.border().waiting())
    checkpoint.waiting.push_back(waiting);
  sim::SaveWriter write;
  try {
    write = district.capture(/*has_records=*/false);
  } catch (const std::bad_alloc&) {
    write = [](const auto&...) { throw std::bad_alloc(); };
  }
  return std::async(std::launch::async, finish_checkpoint, std::move(write), std::move(checkpoint),
                    std::move(complain));
}

void apply_log_entry(LogEntry log_entry, std::uint64_t generation, sim::Border& border,
                     std::vector<proto::Command>& commands) {
  for (sim::Traveller& traveller : log_entry.travellers) {
    if (log_entry.generation != generation) traveller.leave_state_behind();
    border.admit(std::move(traveller));
  }
  for (const std::string& bytes : log_entry.orders) {
    auto order = std::make_shared<v1::Order>();
    if (!order->ParseFromString(bytes)) continue;
    commands.emplace_back(proto::Order{.message = std::move(order), .is_repeated = true});
  }
}

std::unique_ptr<sim::Simulation> restore_district(const ClusterConfig& config,
                                                  const WorldPointer& world,
                                                  const WorldPointer& former_world,
                                                  const sim::Options& options,
                                                  JetStreamWorker::StoredDistrict stored_district) {
  std::uint64_t generation = stored_district.generation;
  std::unique_ptr<sim::Simulation> district = open_checkpoint(
      stored_district.checkpoint, generation < config.generation ? former_world : world, options);
  const auto move_on_to = [&](std::uint64_t later) {
    if (later <= generation) return;
    district = change_world(*district, config.town_clock.town_tick, world, options);
    generation = later;
  };
  for (LogEntry& log_entry : stored_district.log_entries) {
    move_on_to(log_entry.generation);
    replay_log_entry(std::move(log_entry), generation, *district, options.district->id);
  }
  move_on_to(config.generation);
  // The gateways will report their avatars again.
  std::vector<proto::Command> removals;
  for (const proto::PlaceAvatar& avatar : district->avatars()) {
    removals.emplace_back(proto::RemoveAvatar{avatar.avatar});
  }
  district->apply(removals);
  district->show_everyone();
  return district;
}

}  // namespace townsfolk::cluster
