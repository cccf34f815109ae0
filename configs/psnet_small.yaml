# The small classifier that `transfer --method psnet` uses by default. Under a minute on two cores.
model:
  class_path: stylenet3d.modules.PSNetModule
  init_args:
    classes: 8
    widths: [32, 32, 48, 64]
    head_widths: [64, 32]
    dropout: 0.1
data:
  class_path: stylenet3d.datamodules.ClassesDataModule
  init_args:
    batch_size: 4  # of each class
    points: 256
    count: 200
    distortion: 0.2
trainer:
  max_epochs: 12
