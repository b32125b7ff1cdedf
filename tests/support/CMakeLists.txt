townsfolk_room(test_support PUBLIC GTest::gmock)
