townsfolk_tests(sim townsfolk_scene hwy::hwy)
