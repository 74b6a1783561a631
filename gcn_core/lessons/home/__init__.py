"""The Home page, which shows the idea before any formula."""
