"""A game as a chain of legs, between which people come and go (protocol/legs.md).

`succession` says which table may follow a leg, and `verify` shares it. The rest is how live peers
get from one leg to the next, and `chain.ChainSession` is the way in.
"""
