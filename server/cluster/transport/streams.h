#pragma once

#include "server/cluster/transport/nats.h"
#include "server/cluster/transport/subjects.h"

namespace townsfolk::cluster {

// Makes the cluster's streams that are missing, and applies the settings to the others. Throws
// ClusterError for settings that are unsafe or that JetStream refuses, and Unavailable.
void open_streams(const Nats& nats, const Subjects& subjects, const StreamSettings& settings);

}  // namespace townsfolk::cluster
