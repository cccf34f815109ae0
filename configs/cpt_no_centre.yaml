# Overlay for CPT: no centre loss.
model:
  init_args:
    centre_weight: 0.0
