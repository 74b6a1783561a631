"""What can be learned. A task gives the one trainer its split, its loss and its metric."""
