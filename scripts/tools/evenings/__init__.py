"""Random evenings of real processes, at which people come and go."""
