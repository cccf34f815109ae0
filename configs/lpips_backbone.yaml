# The autoencoder whose encoder is the backbone of 3D-LPIPS. Add shapenet.yaml or my_data.yaml to train on other shapes.
model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:
    decoder: lean
    content_size: 256
    style_size: 1  # so that the content code holds the whole shape
    decoder_width: 384
    parts: 40
    mapping_width: 4
    point_width: 128
    point_octaves: 2
    encoder_norms: pooled
    encoder_points: 1024
    dropout: 0.0
    adversarial_weight: 0.0
    cycle_weight: 0.0
    learning_rate: 2.0e-3
    betas: [0.8, 0.99]
    milestones: null
data:
  class_path: stylenet3d.datamodules.AssortedShapesDataModule
  init_args:
    batch_size: 16
    points: 1024
    batches_per_epoch: 500
    distortion: 0.25
trainer:
  max_epochs: 8
scored_shapes: 0  # an autoencoder translates nothing
