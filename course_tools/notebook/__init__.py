"""Read and write notebooks, and analyse the code in their cells. Nothing here runs that code."""
