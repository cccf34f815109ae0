# Overlay: train any preset on two folders of your own.
#   stylenet3d fit --config chairs_meshflow.yaml --config my_data.yaml --data.a DIR --data.b DIR
data:
  class_path: stylenet3d.datamodules.FolderPairDataModule
  prior_init_args: keep
  init_args:
    validation_share: 0.05
