"""Delivers a report: to a pull request, a release, S3 and the running job."""
