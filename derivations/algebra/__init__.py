"""Sums, products, vectors and matrices of symbolic size."""
