#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "server/cluster/courier.h"
#include "server/sim/simulation.h"
#include "server/store/fork_buffer.h"

// A district's state, out to JetStream and back.
namespace townsfolk::cluster {

// Between two ticks. A child process does the work. If that fails, `complain` is told why, on any
// thread, and the bytes are empty.
std::future<std::string> take_checkpoint(const sim::Simulation& district, store::ForkBuffer& buffer,
                                         std::function<void(const std::string&)> complain);

// The checkpoint, or else the district's share of a new town, brought up to date with the log. Its
// first changes show everyone. Throws DamagedState.
std::unique_ptr<sim::Simulation> restore_district(std::shared_ptr<const world::World> world,
                                                  const sim::Options& options,
                                                  Courier::Inheritance inheritance);

// Takes in its travellers, and adds its orders to `commands`.
void open_parcel(Parcel parcel, sim::Border& border, std::vector<proto::Command>& commands);

}  // namespace townsfolk::cluster
