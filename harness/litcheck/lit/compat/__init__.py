"""lit's Python interface, as thin fronts on our runner, for the configs and formats that projects wrote against it."""
