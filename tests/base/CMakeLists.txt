townsfolk_tests(base townsfolk_base)
