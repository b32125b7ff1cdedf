townsfolk_tests(life townsfolk_scene townsfolk_life_runs hwy::hwy)
