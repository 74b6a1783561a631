"""A static web site with the course, the lectures and the manual. ``python -m scripts.site`` builds it."""
