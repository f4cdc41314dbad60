"""Turns a report into text, JSON, Markdown, HTML or SARIF."""
