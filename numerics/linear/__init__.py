"""Linear models: a loss of the signal b + w.x, summed over rows and minimised."""
