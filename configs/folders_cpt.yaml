# A small CPT for two folders of your own shapes. At most 30 minutes on two cores.
#   stylenet3d fit --config folders_cpt.yaml --data.a DIR --data.b DIR
model:
  class_path: stylenet3d.modules.CPTModule
  init_args:
    code_size: 128
    centres: [64, 32, 16, 8]
    radii: [0.1, 0.2, 0.3, 0.4]
    encoder_widths: [48, 64, 96, 128]
    neighbours: 8
    encoder_points: 512
    point_octaves: 3
    degrees: [4, 4, 4, 16]
    generator_widths: [128, 64, 24]
    support: 2
    matching: auction
    emd_points: 128
    chamfer_weight: 2.0
    swapped_share: 0.04
    translator_width: 64
    residual_translators: true
    critic_width: 128
    adversarial_weight: 0.02
    centre_memory: 50
    most_stretch: 0.75
    autoencoder_share: 0.75
    critic_updates: 1
    learning_rate: 2.0e-3
    translator_learning_rate: 1.0e-3
    betas: [0.8, 0.99]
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
