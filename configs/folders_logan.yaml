# A small LOGAN for two folders of your own shapes. At most 30 minutes on two cores.
#   stylenet3d fit --config folders_logan.yaml --data.a DIR --data.b DIR
model:
  class_path: stylenet3d.modules.LOGANModule
  init_args:
    code_size: 128
    centres: [64, 32, 16, 8]
    encoder_widths: [48, 64, 64, 96]
    neighbours: 8
    encoder_points: 512
    point_octaves: 3
    decoder_widths: [256, 256, 256]
    output_points: 1024
    matching: auction
    emd_points: 128
    chamfer_weight: 2.0
    part_weight: 0.01
    parts_drawn: 1
    gan_width: 128
    dropout: 0.0
    residual_translators: true
    feature_weight: 10.0
    cycle_weight: 40.0
    most_stretch: 0.25
    autoencoder_share: 0.875
    code_batch_size: 64
    learning_rate: 2.0e-3
    translator_learning_rate: 5.0e-4
    critic_learning_rate: 1.0e-3
    autoencoder_betas: [0.9, 0.99]
    halvings: null
data:
  class_path: stylenet3d.datamodules.FolderPairDataModule
  init_args:
    batch_size: 8
    points: 1024
    batches_per_epoch: 500
    distortion: 0.2
trainer:
  max_epochs: 24
  check_val_every_n_epoch: 2
  max_time: "00:00:28:00"  # on a slower machine the schedule shortens to fit
