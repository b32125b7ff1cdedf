# Serves towns with this build's `townsfolk` or another revision's, for `bench --against` and `bench million`.
townsfolk_room(bench_served PUBLIC townsfolk_bench_load townsfolk_bench_turns)
