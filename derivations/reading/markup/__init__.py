"""From a file to cleaned tokens, statements and sentences."""
