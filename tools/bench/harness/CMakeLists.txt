townsfolk_room(bench_harness PUBLIC fmt::fmt)
