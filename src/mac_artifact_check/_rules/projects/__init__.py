"""What is wrong with a project's pins, and what its maintainer can do about it."""
