"""Slides: `plan` says what is on each, `layout` where, and the others write one format."""
