"""Hooks for coding agents: `gitreview-hook NAME` reads a payload and answers it."""
