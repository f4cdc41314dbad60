rules:
  unpinned-uses:
    config:
      policies:
        # The examples in docs/ follow this action's major tag. All else is pinned by commit.
        org/mac-artifact-check: ref-pin
        "*": hash-pin
