"""The networks of 3DSNet, as plain `torch.nn` modules."""
