"""What macOS makes of an app: its bundle, its seal, its signers and its launch."""
