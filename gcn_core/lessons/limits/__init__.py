"""What message passing cannot see: the order of the nodes, and the difference between some graphs."""
