"""Slides: `plan` says what is on each, `layout` says where, and each writer makes one format of that."""
