model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:
    decoder: lean
    content_size: 256
    style_size: 32
    decoder_width: 512
    parts: 32
    mapping_width: 64
    critic_size: 128
    point_width: 64
    point_octaves: 3
    point_norm: false
    encoder_points: 512
    dropout: 0.0
    adversarial_weight: 0.002
    cycle_weight: 0.3
    least_change_weight: 0.02
    detach_cycle: true
    critic_on_reconstructions: true
    learning_rate: 2.0e-3
    critic_learning_rate: 1.0e-3
    betas: [0.8, 0.99]
    milestones: null
data:
  class_path: stylenet3d.datamodules.BuiltinChairsDataModule
  init_args:
    batch_size: 16
    points: 1024
    batches_per_epoch: 250
    distortion: 0.2
trainer:
  max_epochs: 40
  max_time: "00:00:14:00"  # on a slower machine the schedule shortens to fit
