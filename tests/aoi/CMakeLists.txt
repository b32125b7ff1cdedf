townsfolk_tests(aoi townsfolk_aoi townsfolk_cognition hwy::hwy TBB::tbb)
