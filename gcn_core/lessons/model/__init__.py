"""The whole model on one screen: one training step, forward and backward."""
