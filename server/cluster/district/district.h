#pragma once

#include <string>
#include <vector>

#include "server/cluster/district/district_sink.h"
#include "server/cluster/district/district_store.h"
#include "server/cluster/replication/players.h"
#include "server/cluster/transport/inbox.h"

namespace townsfolk::cluster {

// One district under one lease: an instance with a DistrictSink and a DistrictStore. It takes the
// instance's input from NATS, and keeps it at the cluster's time. Only one thread may use it.
class District {
 public:
  // Restores the district from what JetStream has stored. It throws if that is damaged.
  District(const DistrictSettings& settings, JetStreamWorker& worker, DistrictId id,
           const Lease& lease, JetStreamWorker::StoredDistrict stored);
  District(const District&) = delete;
  District& operator=(const District&) = delete;

  // Runs the round for this tick of the stream. DistrictContext explains the two flags.
  void run_round(proto::Tick tick, bool lease_is_sure, bool releasing);
  // See DistrictStore::checkpoint().
  void checkpoint() { store_.checkpoint(); }
  const sim::Border& border() const { return context_.border(); }

 private:
  enum class Kind : std::uint8_t { kWatch, kPlayers, kRequests, kBorder, kTownValues, kFullPlaces };

  void restore(const Lease& lease, JetStreamWorker::StoredDistrict stored);
  void subscribe();
  void read(Kind kind, const std::string& bytes);
  proto::Tick follow_town_clock();

  DistrictContext context_;
  // The district that has the creatures needs to know of every player in the town.
  const bool has_creatures_;
  CellFeed feed_{context_.member.world_summary, context_.area.id, context_.epoch};
  CellWatchers watchers_{context_.member.world_summary, context_.area.id, feed_};
  RemotePlayers players_;
  DistrictRequests requests_{context_, feed_};
  DistrictSink sink_{context_, feed_, watchers_, requests_};
  DistrictStore store_{context_, requests_};
  host::Host::Handle instance_;
  // The commands for the current round.
  std::vector<proto::Command> commands_;

  Inbox<Kind> inbox_;
  std::vector<Nats::Subscription> subscriptions_;
};

}  // namespace townsfolk::cluster
