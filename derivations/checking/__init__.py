"""Which lines are claims, and whether they hold."""
