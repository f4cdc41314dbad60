"""Facts about code signatures, seals and notarization tickets, all read offline."""
