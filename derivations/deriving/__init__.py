"""The Derivation type, the rules for its steps, and recipes that derive from any input."""
