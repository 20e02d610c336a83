"""What the site shows beside a derivation: a figure, a running example, the measured agreement."""
