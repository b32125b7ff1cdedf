townsfolk_tests(cluster_end_to_end townsfolk_clusters absl::strings OpenSSL::SSL)
