# Long runs of creatures, which the benchmark makes in full and the tests in short.
townsfolk_room(life_runs PUBLIC townsfolk_sim PRIVATE townsfolk_stream townsfolk_client)
