"""The Matrices page, which shows the operator Â and why it is built the way it is."""
