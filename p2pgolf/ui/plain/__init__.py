"""The view made of sentences, for screen readers, pipes and dumb terminals."""
