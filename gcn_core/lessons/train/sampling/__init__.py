"""What the Train page says about a run on sampled mini-batches."""
