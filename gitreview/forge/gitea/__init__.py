"""Gitea and Forgejo, which share their API."""
