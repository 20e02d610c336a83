"""Proofs for all sizes: lower to index form, reach a normal form, decide by rational arithmetic.

Every rewrite holds wherever the term is defined and real. Failing to prove says nothing.
"""
