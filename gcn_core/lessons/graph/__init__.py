"""The Graph page, and Home's picture of the graph."""
