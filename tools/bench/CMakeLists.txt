townsfolk_add_folders()
