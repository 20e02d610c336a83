"""Terms as high-precision numbers at concrete sizes. Nothing here rewrites a term."""
