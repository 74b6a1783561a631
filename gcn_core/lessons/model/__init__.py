"""The Model page, which shows one training step of a two-layer GCN, forward and backward, on one screen."""
