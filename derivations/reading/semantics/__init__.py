"""From a syntax tree to a term, given what the text has said."""
