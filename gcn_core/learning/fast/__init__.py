"""The trainer that the product uses. It trains many seeds at once. Start with ``trainer.py``."""
