"""The trainer that the product uses: many seeds at once, and only the nodes that reach the loss."""
