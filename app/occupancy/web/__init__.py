"""The dashboard: its files, its sign-in, and the routes that reduce history for drawing."""
