"""The view of over-squashing: influence, the bottleneck, and what a shortcut changes."""
