"""The one door through which front ends reach everything below."""
