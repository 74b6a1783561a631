"""Read and write the files of graphs and tables."""
