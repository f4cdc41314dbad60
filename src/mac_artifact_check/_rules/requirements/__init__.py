"""What a Mac gets for the packages that a wheel requires."""
