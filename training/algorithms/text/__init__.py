"""The last stage of cloning, which aligns clips of the options with descriptions of them."""
