"""Input and output: from files and frames to baskets, and from results to files and frames."""
