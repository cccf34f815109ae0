# Overlay for CPT: the paper's model B, with one translator for the whole code.
model:
  init_args:
    sub_translators: false
