#include "server/cluster/checkpoint.h"

#include "server/sim/district/border.h"
#include "server/store/forked_snapshot.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::cluster {
namespace {

struct Checkpoint {
  std::map<proto::NpcId, sim::Traveller> waiting;
  // Of the simulation's save, each packed.
  std::vector<store::Bytes> pieces;

  void carry_state(StateStream& stream) { stream.carry(waiting, pieces); }
};

void replay_parcel(Parcel parcel, std::uint64_t generation, sim::Simulation& district,
                   DistrictId own) {
  if (const proto::Tick behind = parcel.town_tick - district.current_tick(); behind > 0) {
    district.skip((behind + sim::kSkipStepTicks - 1) / sim::kSkipStepTicks * sim::kSkipStepTicks);
  }
  if (parcel.to != own) {
    for (const sim::Traveller& gone : parcel.travellers) district.border().dismiss(gone.id);
    return;
  }
  std::vector<proto::Command> orders;
  open_parcel(std::move(parcel), generation, district.border(), orders);
  if (!orders.empty()) district.obey(orders);
}

std::unique_ptr<sim::Simulation> open_checkpoint(std::string_view bytes, const WorldPointer& world,
                                                 const sim::Options& options) {
  if (bytes.empty()) return std::make_unique<sim::Simulation>(world, options);
  auto checkpoint = decode<Checkpoint>(bytes);
  store::Bytes save;
  for (const store::Bytes& piece : checkpoint.pieces) store::unpack(piece, save);
  auto district = std::make_unique<sim::Simulation>(world, options, save);
  for (auto& [id, traveller] : checkpoint.waiting) district->border().admit(std::move(traveller));
  return district;
}

std::unique_ptr<sim::Simulation> change_world(sim::Simulation& former, proto::Tick at,
                                              const WorldPointer& world,
                                              const sim::Options& options) {
  const proto::Tick behind = std::max<proto::Tick>(0, at - former.current_tick());
  former.skip(behind - behind % sim::kSkipStepTicks);
  while (former.current_tick() < at) former.tick();
  former.border().admit_the_waiting();
  auto district = std::make_unique<sim::Simulation>(world, options, former);
  for (const auto& [id, waiting] : former.border().waiting()) {
    sim::Traveller traveller = waiting;
    traveller.leave_state_behind();
    district->border().admit(std::move(traveller));
  }
  return district;
}

}  // namespace

std::future<std::string> take_checkpoint(const sim::Simulation& district, store::ForkBuffer& buffer,
                                         std::function<void(const std::string&)> complain) {
  std::unique_ptr<store::ForkedSnapshot> child;
  try {
    child = std::make_unique<store::ForkedSnapshot>(
        [&](const store::PieceSink& sink) {
          district.save([&](store::ByteView piece) { sink(store::Piece::kState, piece); });
        },
        buffer);
  } catch (const store::StoreError& error) {
    complain(error.what());
  }
  return std::async(std::launch::async,
                    [forked = std::move(child), made = Checkpoint{district.border().waiting()},
                     tell = std::move(complain)]() mutable {
                      if (!forked) return std::string();
                      store::give_way();
                      try {
                        forked->receive([&](store::Piece /*piece*/, store::ByteView bytes) {
                          made.pieces.push_back(store::pack(bytes));
                        });
                        return encode(made);
                      } catch (const store::StoreError& error) {
                        tell(error.what());
                        return std::string();
                      }
                    });
}

void open_parcel(Parcel parcel, std::uint64_t generation, sim::Border& border,
                 std::vector<proto::Command>& commands) {
  for (sim::Traveller& traveller : parcel.travellers) {
    if (parcel.generation != generation) traveller.leave_state_behind();
    border.admit(std::move(traveller));
  }
  for (const std::string& bytes : parcel.orders) {
    auto order = std::make_shared<v1::Order>();
    if (order->ParseFromString(bytes)) commands.emplace_back(proto::Order{0, std::move(order)});
  }
}

std::unique_ptr<sim::Simulation> restore_district(const Charter& charter, const WorldPointer& world,
                                                  const WorldPointer& former_world,
                                                  const sim::Options& options,
                                                  Courier::Inheritance inheritance) {
  std::uint64_t generation = inheritance.generation;
  std::unique_ptr<sim::Simulation> district = open_checkpoint(
      inheritance.checkpoint, generation < charter.generation ? former_world : world, options);
  const auto move_on_to = [&](std::uint64_t later) {
    if (later <= generation) return;
    district = change_world(*district, charter.tempo.town_tick, world, options);
    generation = later;
  };
  for (Parcel& parcel : inheritance.parcels) {
    move_on_to(parcel.generation);
    replay_parcel(std::move(parcel), generation, *district, options.district->id);
  }
  move_on_to(charter.generation);
  // Gateways will say again who is there.
  std::vector<proto::Command> removals;
  for (const proto::PlaceAvatar& avatar : district->avatars()) {
    removals.emplace_back(proto::RemoveAvatar{avatar.avatar});
  }
  district->obey(removals);
  district->show_everyone();
  return district;
}

}  // namespace townsfolk::cluster
