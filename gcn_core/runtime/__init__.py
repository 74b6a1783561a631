"""What all users of a server share: one cache, and one pool of workers."""
