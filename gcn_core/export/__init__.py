"""Files to take away. Nothing here runs until it is asked for."""
