"""What CPython opens in an installed wheel."""
