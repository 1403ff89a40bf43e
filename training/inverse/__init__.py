"""Video pre-training: the runs that train an inverse dynamics model and label videos with it."""
