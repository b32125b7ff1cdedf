townsfolk_benchmark(life townsfolk_life_runs fmt::fmt)
target_compile_definitions(bench_life PRIVATE TOWNSFOLK_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
