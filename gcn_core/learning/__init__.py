"""Models and training. torch and PyG are imported only here, and not by `setup` or `run`."""
