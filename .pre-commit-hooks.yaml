- id: derive-check
  name: derive check
  description: Fail when a step in a hand derivation is refuted.
  entry: derive check --allow-unchecked
  language: python
  files: (?i)\.(md|markdown|tex|ipynb)$
