"""What peers tell each other outside the log: notes, catching up, presence and chat (section 8)."""
