"""What every rule is made with."""
