"""The networks, as plain `torch.nn` modules."""
