"""What all users of a server share: one cache, and a few seats for heavy work."""
