"""Links that lead nowhere, for `external-library` and `unresolved-library`."""
