# Overlay for CPT: no characteristic-preserving loss.
model:
  init_args:
    characteristic_weight: 0.0
