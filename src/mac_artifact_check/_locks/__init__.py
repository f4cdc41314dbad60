"""Turns a lock file, requirements file or SBOM into the files that a Mac would install."""
