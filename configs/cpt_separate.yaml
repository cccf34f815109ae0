# Overlay for CPT: the autoencoder first, and then the translators in its frozen space.
model:
  init_args:
    autoencoder_share: 0.5
    alternate: false
