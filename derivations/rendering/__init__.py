"""Derivations and verdicts as text, pages and JSON."""
