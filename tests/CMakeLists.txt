find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
townsfolk_add_folders()
