"""What all users of a server share: one cache, one memory budget, and a few workers for heavy work."""
