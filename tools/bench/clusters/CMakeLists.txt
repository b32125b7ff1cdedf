# Runs real servers and gateways on a real NATS, for `bench cluster` and the cluster's tests.
townsfolk_room(clusters PUBLIC townsfolk_kills townsfolk_bot fmt::fmt)
target_compile_options(townsfolk_clusters PRIVATE -Og)
