"""One running peer: joins the session, the network, the store and a player."""
