"""Findings in SARIF 2.1, as threads."""
