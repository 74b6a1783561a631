"""The Matrices page: Â, and why it is made so."""
