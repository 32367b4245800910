"""Read a shell line and follow what it would do, without running any of it."""
