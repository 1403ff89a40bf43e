"""Other people's policies. Each runs in a process of its own and is never imported here."""
