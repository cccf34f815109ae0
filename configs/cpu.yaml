# Overlay: shrink a paper preset to at most 30 minutes of two cores.
model:
  init_args:
    content_size: 128
    style_size: 16
    decoder_width: 32
    flow_steps: 1
    flow_order: 2
    mapping_width: 64
    critic_size: 64
    point_width: 64
    encoder_norms: pooled
    critic_norms: pooled
    encoder_points: 256
    dropout: 0.0
    # At this size the published critics win outright, and the shapes come out as junk.
    adversarial_weight: 0.002
    critic_on_reconstructions: true
    critic_learning_rate: 1.0e-3
    content_weight: 0.001  # these two count only under multimodal.yaml
    style_weight: 0.002
    detach_cycle: true
    learning_rate: 2.0e-3
    milestones: null
data:
  init_args:
    batch_size: 8
    points: 1024
    batches_per_epoch: 600
trainer:
  max_epochs: 10
  max_time: "00:00:28:00"  # on a slower machine the schedule shortens to fit
