"""The bridge to pull requests on GitHub, and to the bots that review them."""
