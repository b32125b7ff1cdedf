townsfolk_tests(sim townsfolk_sim hwy::hwy)
