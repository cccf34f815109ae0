# A small UNIST for two folders of your own shapes. At most 30 minutes on two cores.
#   stylenet3d fit --config folders_unist.yaml --data.a DIR --data.b DIR
model:
  class_path: stylenet3d.modules.UNISTModule
  init_args:
    code_size: 24
    encoder_widths: [8, 24, 48]
    patch: 4
    fills_grid: true
    decoder_widths: [96, 64, 32]
    logistic: true
    queries: 768
    free_queries: 384
    finer_from: [0.0, 0.0]
    mesh_resolutions: [32, 64]
    surface_level: 0.42
    translator_width: 24
    critic_widths: [16, 32]
    residual_translators: true
    feature_weight: 0.04  # these three are low because the critic is averaged over 64 places
    cycle_weight: 0.3
    penalty_weight: 3.0
    most_stretch: 0.25
    autoencoder_share: 0.6  # a longer first stage draws finer shapes, whose codes translate less surely
    code_batch_size: 8
    critic_updates: 2
    learning_rate: 3.0e-3
    translator_learning_rate: 1.0e-3
    critic_learning_rate: 2.0e-3
    betas: [0.7, 0.99]
    halvings: null
data:
  class_path: stylenet3d.datamodules.FolderPairDataModule
  init_args:
    batch_size: 8
    batches_per_epoch: 250
    solids: true
trainer:
  max_epochs: 20
  check_val_every_n_epoch: 4
  max_time: "00:00:26:00"  # on a slower machine the schedule shortens to fit
scored_shapes: 24
