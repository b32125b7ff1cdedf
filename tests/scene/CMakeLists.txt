townsfolk_room(scene PUBLIC townsfolk_sim townsfolk_test_support)
target_compile_options(townsfolk_scene PRIVATE -Og)
