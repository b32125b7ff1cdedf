townsfolk_tests(cluster townsfolk_cluster townsfolk_scene townsfolk_clusters)
target_sources(cluster_tests PRIVATE ../state/borough.cpp)
