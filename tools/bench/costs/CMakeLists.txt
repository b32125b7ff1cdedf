townsfolk_benchmark(costs townsfolk_life_runs townsfolk_generator townsfolk_wire
  absl::strings fmt::fmt)
target_compile_definitions(bench_costs PRIVATE
  TOWNSFOLK_DESCRIPTORS="${PROJECT_BINARY_DIR}/generated/wire_descriptors.binpb")
add_dependencies(bench_costs wire_descriptors)
