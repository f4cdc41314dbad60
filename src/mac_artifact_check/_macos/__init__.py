"""What is known of macOS itself: facts in data/, and the lookups that read them."""
