# 3DSNet as published, on ShapeNet's armchairs and straight chairs. Meant for a GPU; cpu.yaml shrinks it.
# Without --data.root or $SHAPENET_ROOT it trains on the built-in chairs.
model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:  # the module's defaults are the published sizes, losses and schedule
    decoder: meshflow
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    batch_size: 16
    points: 2500
    validation_share: 0.2
trainer:
  max_epochs: 180
