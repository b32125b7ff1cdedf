#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "server/cluster/persistence/jetstream_worker.h"
#include "server/sim/simulation.h"
#include "server/store/snapshot/fork_buffer.h"

// A district's state, out to JetStream and back.
namespace townsfolk::cluster {

// Between two ticks. A child process does the work. If that fails, `complain` is told why, on any
// thread, and the bytes are empty.
std::future<std::string> take_checkpoint(const sim::Simulation& district, store::ForkBuffer& buffer,
                                         std::function<void(const std::string&)> complain);

// The checkpoint, or else the district's share of a new town, brought up to date with the log and
// with the config's world. Its first changes show everyone. `former_world` is needed only if the
// checkpoint is of an earlier generation. Throws DamagedState.
std::unique_ptr<sim::Simulation> restore_district(const ClusterConfig& config,
                                                  const WorldPointer& world,
                                                  const WorldPointer& former_world,
                                                  const sim::Options& options,
                                                  JetStreamWorker::StoredDistrict stored_district);

// Takes in its travellers, and adds its orders to `commands`. `generation` is the district's.
void apply_log_entry(LogEntry log_entry, std::uint64_t generation, sim::Border& border,
                     std::vector<proto::Command>& commands);

}  // namespace townsfolk::cluster
