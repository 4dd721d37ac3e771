"""What to tell people of a result: the sender, whether it is safe, and the recipient, how true it is."""
