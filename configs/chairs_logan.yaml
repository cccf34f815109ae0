# LOGAN as published, on ShapeNet's armchairs and armless chairs.
# Meant for a GPU; folders_logan.yaml is the size for a CPU.
# Without --data.root or $SHAPENET_ROOT it trains on the built-in chairs.
model:
  class_path: stylenet3d.modules.LOGANModule  # its defaults are the published sizes, losses and schedule
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    batch_size: 16
    points: 2048
    validation_share: 0.1
trainer:
  max_epochs: 438  # 400 for the autoencoder, and as many updates of the GAN as in its 600 shorter epochs
