"""What can be learned. A task gives the trainer its items, their split, a loss and a metric."""
