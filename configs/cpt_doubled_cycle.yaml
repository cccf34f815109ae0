# Overlay for CPT: the paper's OurCB, with twice the weight on the cycle of codes.
model:
  init_args:
    cycle_weight: 20.0
