"""The library on disk, which is one SQLite file for all users, and how a user is identified."""
