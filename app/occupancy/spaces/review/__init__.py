"""Looking back at what the sensors and the versions said."""
