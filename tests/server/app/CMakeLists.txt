townsfolk_tests(app townsfolk_app)
