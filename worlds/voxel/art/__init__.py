"""Every picture in the world, painted from noise, shapes and a few colours."""
