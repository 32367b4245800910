"""The event log in notes, its index, the private store, and exchange with remotes."""
