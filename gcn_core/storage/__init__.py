"""The library on disk: one SQLite file for all users, and who each user is."""
