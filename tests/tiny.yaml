# Overlay: shrinks any preset to two steps of a small model.
model:
  init_args:
    content_size: 16
    style_size: 8
    decoder_width: 16
    parts: 4
    sphere_subdivisions: 1
    mapping_width: 16
    critic_size: 16
    point_width: 16
    encoder_points: 64
data:
  init_args:
    batch_size: 4
    points: 128
    batches_per_epoch: 2
trainer:
  accelerator: cpu
  max_epochs: 1
  check_val_every_n_epoch: 1
  enable_progress_bar: false
