# Overlay: 3DSNet without the cycle loss.
model:
  init_args:
    cycle_weight: 0.0
