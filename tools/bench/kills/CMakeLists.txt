# Kills a real server again and again, for `bench store` and the tests of saves.
townsfolk_room(kills PUBLIC townsfolk_processes townsfolk_wire PRIVATE townsfolk_cognition fmt::fmt)
target_compile_options(townsfolk_kills PRIVATE -Og)
