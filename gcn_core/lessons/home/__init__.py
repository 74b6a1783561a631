"""The Home page, which shows the idea before any formula: numbers that mix along the edges."""
