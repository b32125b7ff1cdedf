townsfolk_tests(whole townsfolk_app townsfolk_bot townsfolk_wire fmt::fmt)
