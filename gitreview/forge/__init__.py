"""Sync with pull requests on a forge such as GitHub, and read the bots that review them."""
