townsfolk_benchmark(minds townsfolk_life_runs townsfolk_generator fmt::fmt)
target_compile_definitions(bench_minds PRIVATE TOWNSFOLK_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
