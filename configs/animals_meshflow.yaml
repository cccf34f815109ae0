# 3DSNet as published, on SMAL's hippos and horses. Meant for a GPU; cpu.yaml shrinks it.
# It reads SMAL from --data.root or $SMAL_ROOT.
model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:  # the module's defaults are the published sizes, losses and schedule
    decoder: meshflow
data:
  class_path: stylenet3d.datamodules.SMALDataModule
  init_args:
    batch_size: 16
    points: 2500
    validation_share: 0.091  # 200 of each family's 2,200
trainer:
  max_epochs: 180
