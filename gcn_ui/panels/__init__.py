"""Groups of controls, from which the shell and the pages are put together."""
