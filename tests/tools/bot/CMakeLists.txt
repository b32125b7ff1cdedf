townsfolk_tests(bot townsfolk_bot)
