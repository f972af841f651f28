"""Players that see only what a person sees."""
