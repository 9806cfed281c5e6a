"""Takes jobs from the queue, and has a process of its own train them."""
