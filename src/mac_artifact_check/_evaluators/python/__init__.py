"""Works out which files a wheel's Python code opens on a given platform, without running it."""
