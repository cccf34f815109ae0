# 3DSNet as published, on ShapeNet's jets and fighters. Meant for a GPU; cpu.yaml shrinks it.
# It reads ShapeNet from --data.root or $SHAPENET_ROOT.
model:
  class_path: stylenet3d.modules.StyleTransferModule
  init_args:  # the module's defaults are the published sizes, losses and schedule
    decoder: meshflow
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    categories: ["03595860", "03335030"]
    batch_size: 16
    points: 2500
    validation_share: 0.2
trainer:
  max_epochs: 180
