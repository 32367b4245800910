"""The `release` commands: what a release would hold, its version files, and making it."""
