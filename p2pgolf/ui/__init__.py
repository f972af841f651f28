"""Three views of one event stream: full screen, plain lines and JSON lines.

`state.py` holds what is known about a table, and `joining.py` how to get a seat at one.
"""
