#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "server/cluster/persistence/jetstream_worker.h"
#include "server/sim/simulation.h"

// Turns a district's state into a checkpoint, and restores it from one.
namespace townsfolk::cluster {

// Call it between two ticks. Another thread does the work. If that fails, `complain` is called
// with the cause, on any thread, and the bytes are empty. A checkpoint is at most 2 GB when
// compressed.
std::future<std::string> take_checkpoint(const sim::Simulation& district,
                                         std::function<void(const std::string&)> complain);

// Opens the checkpoint, or builds the district's share of a new town. It then applies the log and
// any change of world. The district's first changes show everyone. `former_world` is needed only if
// the checkpoint is of an earlier generation. Throws DamagedState.
std::unique_ptr<sim::Simulation> restore_district(const ClusterConfig& config,
                                                  const WorldPointer& world,
                                                  const WorldPointer& former_world,
                                                  const sim::Options& options,
                                                  JetStreamWorker::StoredDistrict stored_district);

// Admits the entry's travellers, and adds its orders to `commands`. `generation` is the district's.
void apply_log_entry(LogEntry log_entry, std::uint64_t generation, sim::Border& border,
                     std::vector<proto::Command>& commands);

}  // namespace townsfolk::cluster
