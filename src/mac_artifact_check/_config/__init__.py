"""Turns flags, action inputs and the config file into `Settings`."""
