from occupancy.cli.main import main

main()
