"""The `git review` program: parse, call the public API, render."""
