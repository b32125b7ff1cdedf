townsfolk_tests(host townsfolk_host)
