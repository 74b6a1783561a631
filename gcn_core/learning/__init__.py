"""Models and training. Read `reference` first. `models`, `setup` and `run` load without torch."""
