"""The check of a project: a lock file, an SBOM or an installed environment."""
