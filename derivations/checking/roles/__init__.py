"""What each relation sign is for: a definition, a condition, a consequence or a claim.

A claim that holds is confirmed whatever its role. The role matters where it does not hold: only
what is surely a claim may be refuted, and only what is surely not one may pass as given.
"""
