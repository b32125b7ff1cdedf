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

void replay_parcel(Parcel parcel, sim::Simulation& district, DistrictId own) {
  if (const proto::Tick behind = parcel.town_tick - district.current_tick(); behind > 0) {
    district.skip((behind + sim::kSkipStepTicks - 1) / sim::kSkipStepTicks * sim::kSkipStepTicks);
  }
  if (parcel.to != own) {
    for (const sim::Traveller& gone : parcel.travellers) district.border().dismiss(gone.id);
    return;
  }
  std::vector<proto::Command> orders;
  open_parcel(std::move(parcel), district.border(), orders);
  if (!orders.empty()) district.obey(orders);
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
  return std::async(
      std::launch::async,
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

void open_parcel(Parcel parcel, sim::Border& border, std::vector<proto::Command>& commands) {
  for (sim::Traveller& traveller : parcel.travellers) border.admit(std::move(traveller));
  for (const std::string& bytes : parcel.orders) {
    auto order = std::make_shared<v1::Order>();
    if (order->ParseFromString(bytes)) commands.emplace_back(proto::Order{0, std::move(order)});
  }
}

std::unique_ptr<sim::Simulation> restore_district(std::shared_ptr<const world::World> world,
                                                  const sim::Options& options,
                                                  Courier::Inheritance inheritance) {
  std::unique_ptr<sim::Simulation> district;
  if (inheritance.checkpoint.empty()) {
    district = std::make_unique<sim::Simulation>(std::move(world), options);
  } else {
    auto checkpoint = decode<Checkpoint>(inheritance.checkpoint);
    store::Bytes save;
    for (const store::Bytes& piece : checkpoint.pieces) store::unpack(piece, save);
    district = std::make_unique<sim::Simulation>(std::move(world), options, save);
    for (auto& [id, traveller] : checkpoint.waiting) district->border().admit(std::move(traveller));
  }
  for (Parcel& parcel : inheritance.parcels) {
    replay_parcel(std::move(parcel), *district, options.district->id);
  }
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
