# PSNet's classifier as published. Meant for a GPU. Use the run with: transfer --method psnet --ckpt RUN
# --data.root names a folder with a folder of coloured shapes for each class. Without it, it trains on generated ones.
model:
  class_path: stylenet3d.modules.PSNetModule  # its defaults are the published sizes and schedule
data:
  class_path: stylenet3d.datamodules.ClassesDataModule
  init_args:
    batch_size: 2  # of each class
    points: 4096
trainer:
  max_epochs: 50
