"""Words, tables and pictures for what `audit/` and `store/` found."""
