"""What every forge needs: HTTP, addresses and tokens, and finding the pull request."""
