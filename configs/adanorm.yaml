# Overlay: AdaNorm, the paper's baseline that only learns to reconstruct.
model:
  init_args:
    adversarial_weight: 0.0
    cycle_weight: 0.0
    least_change_weight: 0.0
