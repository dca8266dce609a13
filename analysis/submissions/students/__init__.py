"""Who handed in which files, and where the roster places them."""
