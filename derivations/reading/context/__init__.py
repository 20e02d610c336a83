"""What a document says of its names, in formulas and in words."""
