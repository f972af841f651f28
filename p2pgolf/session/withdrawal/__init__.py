"""Taking a peer out of a game: votes, Paxos and the cut (section 7 of the specification).

`agreement.Withdrawal` is the way in, and its `State` says how far a withdrawal has got.
"""
