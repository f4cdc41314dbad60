"""What a JVM on an Apple Silicon Mac would load from a class path."""
