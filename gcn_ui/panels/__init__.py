"""Hand-written groups of widgets, from which the shell and the pages are put together."""
