"""What differs between kinds of package. Other code asks the table, and never tests a format."""
