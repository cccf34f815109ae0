# A lean 3DSNet on the built-in chairs, in under 5 minutes of two cores.
model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:
    decoder: lean
    content_size: 256
    style_size: 16
    decoder_width: 512
    parts: 40
    mapping_width: 64
    critic_size: 128
    point_width: 64
    point_octaves: 3
    encoder_norms: pooled
    critic_norms: layer
    encoder_points: 512
    dropout: 0.0
    adversarial_weight: 0.0025
    cycle_weight: 0.4
    least_change_weight: 0.01
    unsquared_weight: 0.015
    content_weight: 0.0005  # these two count only under multimodal.yaml
    style_weight: 0.001
    detach_cycle: true
    critic_on_reconstructions: true
    proportion_slack: 0.35
    learning_rate: 2.0e-3
    critic_learning_rate: 1.0e-3
    betas: [0.8, 0.99]
    milestones: null
data:
  class_path: stylenet3d.datamodules.BuiltinChairsDataModule
  init_args:
    batch_size: 16
    points: 1024
    batches_per_epoch: 500
trainer:
  max_epochs: 5
  max_time: "00:00:04:00"  # on a slower machine the schedule shortens to fit
