"""Getting a space's data out, and a whole space back in."""
