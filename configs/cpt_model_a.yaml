# Overlay for CPT: the paper's model A, with no AdaIN and one translator for the whole code.
model:
  init_args:
    adain: false
    sub_translators: false
