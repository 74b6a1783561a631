"""Tables of accuracy over many seeds, beside the published ones."""
