"""One reader for each format. A reader takes text and gives installs, and uses no network."""
