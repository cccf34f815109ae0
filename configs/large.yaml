# Overlay: scale folders.yaml or quickstart.yaml up for a GPU.
model:
  init_args:
    content_size: 512
    decoder_width: 1024
    parts: 128
    mapping_width: 128
    critic_size: 256
    point_width: 128
    encoder_points: 2048
data:
  init_args:
    batch_size: 32
    points: 4096
    batches_per_epoch: 500
trainer:
  max_epochs: 100
  max_time: null
