# Learn to edit your own meshes, from two folders. At most 15 minutes on two cores.
#   stylenet3d fit --config folders_edit.yaml --data.a DIR --data.b DIR
model:
  class_path: stylenet3d.modules.EditModule
data:
  class_path: stylenet3d.datamodules.FolderPairDataModule
  init_args:
    batch_size: 16
    points: 1024
    batches_per_epoch: 500
    distortion: 0.2
    pieces: true
trainer:
  max_epochs: 20
  check_val_every_n_epoch: 5
  max_time: "00:00:13:30"  # on a slower machine the schedule shortens to fit
scored_shapes: 24
