"""A game as a chain of legs, between which people come and go (protocol/legs.md).

`succession` and `steps` say what is valid, and `verify` shares them. The rest is how live peers
get from one leg to the next, and `chain.ChainSession` is the way in.
"""
