townsfolk_room(bench_turns)
