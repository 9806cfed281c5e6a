"""How people steer answers, and the record of what was answered."""
