"""The learning itself, with no Django in it."""
