"""Files to graphs. ``files`` is the way in; pandas and the parsers load only when a file is read."""
