"""What the links to hubs store and read. The connections themselves are in `occupancy.hubs`."""
